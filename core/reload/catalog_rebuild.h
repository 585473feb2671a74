/* Builds the catalog that a reload leads to. */
#pragma once

#include "catalog/catalog.h"

typedef struct {
    const struct catalog *earlier;
    /* A list. Each takes the place of its module's, or is of the one module that is added. */
    struct build *builds;
    bool is_on_probation;       /* that one */
    bool withdraws;             /* the last module, which nothing can refuse */
    uint32_t oldest_generation; /* of the catalogs that are in use */
} rebuild_def;

/* The result holds no build yet. */
tyd_status catalog_rebuild(rebuild_def def, const tyd_limits *limits, struct catalog **made,
                           tyd_error *error);

/* NULL is allowed. */
void rebuilt_catalog_free(struct catalog *self);

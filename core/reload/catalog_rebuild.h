/* Builds the catalog that a reload leads to. */
#pragma once

#include <tickyard/runtime.h>

#include "catalog/catalog.h"

/* Like `earlier`, with each of the listed `builds` in place of its module's. It holds no build yet.
 * `handlers_max` is how many the cores have room for. */
tyd_status catalog_rebuild(const struct catalog *earlier, struct build *builds,
                           const tyd_limits *limits, size_t handlers_max, struct catalog **made,
                           tyd_error *error);

void rebuilt_catalog_free(struct catalog *self);

/* A database server as the store. Its code is a part of its own: see common/part.h. */
#pragma once

#include "store/backend.h"
#include "store/leases.h"

typedef struct {
    const char *url;
    /* That of a node, which shares the store with others. With 0 it is this server's alone. */
    uint64_t run;
    bool only_reads;      /* it then makes and locks nothing, and sees one instant */
    tyd_duration timeout; /* that a stalled node may hold up others for */
    bool must_be_idle; /* a reader then refuses a store that is missing or in use, and locks it */
} database_def;

#define DATABASE_TIMEOUT TYD_SEC(3) /* where there is no lease to go by */

static inline bool is_database_url(const char *text) {
    return strstr(text, "postgresql://") == text || strstr(text, "postgres://") == text;
}

/* Each returns NULL after an error, whose text has no credentials. */
struct database_part {
    struct backend *(*open)(const database_def *def, tyd_error *error);
    struct leases *(*open_leases)(const database_def *def, tyd_error *error);
};

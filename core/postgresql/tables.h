/* The schema "tickyard", which docs/store-format.md describes. */
#pragma once

#include "postgresql/connection.h"

/* Advisory locks, as their two arguments. The first is "TYD1". */
#define PG_LOCK_TO_SET_UP "1415136305, 1"
#define PG_LOCK_TO_USE "1415136305, 2" /* a server has it alone, and nodes share it */
#define PG_LOCK_OF_KEYS "1415136305, 3"

/* What the schema's functions raise. */
#define PG_FENCED "TY001"
#define PG_OTHER_ERA "TY002" /* which is its detail */
#define PG_CONFLICT "TY003"

/* The greatest that any writer has committed. */
#define PG_LAST_VERSION \
    "greatest(view.last_version, (SELECT max(last_version) FROM tickyard.writers))"

/* Each refuses a database that has something else than a store that this release reads. */
bool pg_tables_find(pg_connection *connection, bool *are_there);
bool pg_tables_make_if_missing(pg_connection *connection);

/* The store keeps the schema of each saved message, and every build is compared with those. */
#pragma once

#include "persist/state.h"

/* For two catalogs of one run. If so, a reload needs no store, which may be down. */
bool schemas_are_alike(const struct catalog *a, const struct catalog *b);

/* Each of these gives TYD_CONFLICT, which names the cause, TYD_STORE_FAILED or TYD_NO_MEMORY. */

/* Before a catalog's code runs. It stores what is new. At the start a type that has no stored actor
 * may change freely, and `first_owners` is filled in. */
tyd_status schemas_admit(struct persistence *shared, const struct catalog *catalog, bool is_start,
                         tyd_error *error);

/* As at a start, but it makes and changes nothing, and a server may be using the store. */
tyd_status schemas_check(const struct store *store, const struct catalog *catalog,
                         tyd_error *error);

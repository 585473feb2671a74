/* The store keeps the schema of each saved message, and every build is compared with those. */
#pragma once

#include "persist/state.h"

/* For two catalogs of one run. If so, a reload needs no store, which may be down. */
bool schemas_are_alike(const struct catalog *a, const struct catalog *b);

/* Each of these gives TYD_CONFLICT, which names the cause, TYD_STORE_FAILED or TYD_NO_MEMORY. */

/* `earlier` is the catalog that is running, or NULL at a start. A type that has no stored actor may
 * change freely, unless that has it too. */

/* Before a catalog's code runs. It stores what is new, and fills in each `first_owner`. */
tyd_status schemas_admit(struct persistence *shared, const struct catalog *earlier,
                         const struct catalog *catalog, tyd_error *error);

/* The same, but it makes and changes nothing, and another server may be using the store. */
tyd_status schemas_check(struct persistence *shared, const struct catalog *earlier,
                         const struct catalog *catalog, tyd_error *error);

/* Actors, mailboxes and timers hold the indexes of types, parts and handlers. So a new catalog
 * gives each the index that the earlier one has for it, and leaves a gap for each that is retired.
 *
 * A type or a part that comes back fills its own gap, with a new generation that tells it from its
 * former self. A handler's gap is for any, once no actor is left on a catalog that had it: each
 * drops what it had for the handler as it switches. */
#pragma once

#include "catalog/catalog.h"

/* For a catalog as modules_add_code has built it. TYD_LIMIT, TYD_NO_MEMORY. */
tyd_status slots_assign(struct catalog *self, const struct catalog *earlier, tyd_error *error);

/* Works out what a node should change in the view. Any node may make any of these changes, since
 * the database takes only one for each version. */
#pragma once

#include "cluster/state.h"

/* Each fills in the draft, which is a copy of the view, and the rest of the change but its bytes.
 */

/* False if there is nothing to change. `removed` has room for all nodes. */
bool plan_upkeep(struct cluster *self, view_change *change, uint64_t *removed);

void plan_leaving(struct cluster *self, view_change *change);

/* `removed` has room for all nodes. TYD_LIMIT. */
tyd_status plan_joining(struct cluster *self, view_change *change, uint64_t *removed,
                        tyd_wall_time now, tyd_error *error);

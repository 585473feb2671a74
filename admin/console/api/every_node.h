/* Makes one change on all of a cluster's nodes, or on none. */
#pragma once

#include "exchange.h"

/* `route` makes the change on its own node, or with is_dry_run only says whether it would. It runs
 * on the node that the parameter `node` names. Without that it runs on every node, once each has
 * passed a dry run, and the response has a line for each. */
void run_on_every_node(exchange *self, route_fn *route);

/* The same for a route that never changes anything. */
void check_on_every_node(exchange *self, route_fn *route);

static inline bool is_dry_run(exchange *self) {
    return ask_number(self, "check", 0) != 0;
}

/* Once some node's check has refused a change, each node's route runs again, only to note this.
 * Otherwise it is NULL. */
const char *refusal_passed_on(const exchange *self);

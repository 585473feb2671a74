/* Takes a request to the node that its route refers to, whose console runs the route there. That
 * node may refer it again, but only the first node asks, so no answer waits for another. */
#pragma once

#include "exchange.h"

/* Runs a route here, and wherever it leads. */
outcome relay_follow(tyd_console *console, route_call call, route_fn *route);

/* Runs a route on one node, which may be this one, and follows no referral. */
outcome relay_to(tyd_console *console, route_call call, route_fn *route, uint32_t node);

/* The route that another node may have run at a path, or NULL. */
typedef route_fn *route_finder(const char *path, uint64_t *id);

/* Answers another node's question, as tyd_monitor_start_answering has it. */
owned_bytes relay_answer(tyd_console *console, tyd_bytes question, route_finder *find);

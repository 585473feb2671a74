/* A look brings up to date what one body sees, and who sees it. */
#pragma once

#include "zone/state.h"

/* Work is counted in bodies that were considered, so that it is the same on every machine. */
typedef struct {
    uint32_t work;
    uint32_t upkeep;    /* what a look at each of its steps would take */
    bool is_unfinished; /* it has more to swap, or memory has run out */
} look_cost;

/* `join_crowd` is called for each watcher that comes to see its limit. It may refile none. */
look_cost body_look(tyd_ctx *ctx, struct body *body, void (*join_crowd)(struct body *watcher));

/* Asks at once for what a look would wait for piece by piece. */
void look_prefetch(const struct body *body);

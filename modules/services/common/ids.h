/* Ids that are drawn, where a counter would be one more thing for all nodes to wait for. */
#pragma once

#include <tickyard/calendar.h>
#include <tickyard/cluster.h>

/* 64 bits. Runtimes that are given seeds may draw the same, as nodes of a simulation do whose seeds
 * are next to each other. The node's number and the clock keep them apart. */
static inline uint64_t id_draw(tyd_ctx *ctx) {
    uint64_t node = tyd_actor_node(tyd_self(ctx));
    return tyd_random(ctx, 0) ^ node << 40 ^ (uint64_t)tyd_wall_now(ctx);
}

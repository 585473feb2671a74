/* Ids that are drawn, where a counter would be one more thing for all nodes to wait for. */
#pragma once

#include <tickyard/calendar.h>

/* 64 bits. The clock keeps a runtime that is given a seed from drawing the same after a restart. */
static inline uint64_t id_draw(tyd_ctx *ctx) {
    return tyd_random(ctx, 0) ^ (uint64_t)tyd_wall_now(ctx);
}

/* The wall clock as the protocols have it: in seconds from 1970. */
#pragma once

#include <tickyard/calendar.h>

static inline int64_t seconds_now(const tyd_ctx *ctx) {
    return tyd_wall_now(ctx) / TYD_SEC(1);
}

/* For a ban or the like, which a negative time makes last for good. */
static inline bool is_in_force(const tyd_ctx *ctx, int64_t until) {
    return until < 0 || until > seconds_now(ctx);
}

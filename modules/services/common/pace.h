/* A limit on how often something is done. */
#pragma once

#include <tickyard/context.h>

/* Zero is at rest. */
typedef struct {
    tyd_time due;
} pace;

/* Allows one use in each `period`, and `burst` of them at once. */
static inline bool pace_allows(pace *self, const tyd_ctx *ctx, tyd_duration period, int64_t burst) {
    tyd_time now = tyd_now(ctx);
    if (self->due - now > (burst - 1) * period) return false;
    self->due = (self->due > now ? self->due : now) + period;
    return true;
}

/* A buff's one timer. It repeats with its period, so a tick that is on time sets nothing. */
#pragma once

#include "buff/buffs.h"
#include "common/check.h"

static inline tyd_time buff_next_due(const struct buff *self) {
    return MIN(self->next_tick, self->end);
}

/* In place of any that it has. */
tyd_status buff_start_timer(tyd_ctx *ctx, struct buff *self, tyd_duration after);

/* Gives it a timer, for about then, if it will need one and has none. */
tyd_status buff_need_timer(tyd_ctx *ctx, struct buff *self, tyd_duration duration);

/* After a change to its next tick or its end. */
void buff_reschedule(tyd_ctx *ctx, const struct buff *self);

/* Starts and moves buffs' timers. */
#include "buff/timer.h"

#include <tickyard/timer.h>

/* Even with no period it repeats, so that it is never lost at a limit. */
tyd_status buff_start_timer(tyd_ctx *ctx, struct buff *self, tyd_duration after) {
    tyd_duration period = self->kind->rules.period;
    tyd_timer_def def = {.after = MIN(MAX(after, TYD_NEXT_TICK), BUFF_TIME_MAX),
                         .every = period ? period : BUFF_TIME_MAX,
                         .opcode = OP_BUFF_DUE,
                         .body = tyd_bytes_of(&self, sizeof(void *)),
                         .label = "buff",
                         .prefetch = sizeof *self};
    tyd_timer started;
    TYD_TRY(tyd_timer_start(ctx, &def, &started));
    if (self->timer.bits) tyd_timer_cancel(ctx, self->timer);
    self->timer = started;
    return TYD_OK;
}

tyd_status buff_need_timer(tyd_ctx *ctx, struct buff *self, tyd_duration duration) {
    if (self->kind->rules.period) duration = MIN(duration, self->kind->rules.period);
    return self->timer.bits || duration == TYD_FOREVER ? TYD_OK
                                                       : buff_start_timer(ctx, self, duration);
}

void buff_reschedule(tyd_ctx *ctx, const struct buff *self) {
    if (!self->timer.bits) return;
    tyd_timer_rearm(ctx, self->timer,
                    MIN(MAX(buff_next_due(self) - tyd_now(ctx), TYD_NEXT_TICK), BUFF_TIME_MAX));
}

/* Keeps a monster's timers. */
#include "ai/beat.h"

#include <tickyard/timer.h>

#include "ai/manager.h"

void beat_set(tyd_ctx *ctx, struct monster *self, pace wanted) {
    if (self->row->drive == TYD_DRIVE_MANAGED) {
        manager_assign(ctx, self, wanted);
        return;
    }
    if (wanted == self->beat) return;
    if (self->heartbeat.bits) tyd_timer_cancel(ctx, self->heartbeat);
    self->heartbeat.bits = 0;
    self->beat = NO_PACE;
    if (wanted == NO_PACE) return;
    /* Those that one player wakes together must not beat together. */
    tyd_duration period = pace_period(self->fighter.body.zone, wanted);
    tyd_timer_def def = {.after = 1 + (tyd_duration)tyd_random(ctx, (uint64_t)period),
                         .every = period,
                         .opcode = OP_HEARTBEAT,
                         .body = tyd_bytes_of(&self, sizeof(void *)),
                         .label = "ai heartbeat",
                         .prefetch = sizeof *self};
    if (tyd_timer_start(ctx, &def, &self->heartbeat) == TYD_OK) self->beat = wanted;
}

void beat_set_alarm(tyd_ctx *ctx, struct monster *self, tyd_time at) {
    if (self->alarm.bits && at == self->alarm_at) return;
    if (self->alarm.bits) tyd_timer_cancel(ctx, self->alarm);
    self->alarm.bits = 0;
    self->alarm_at = at;
    if (at == TYD_FOREVER) return;
    tyd_timer_def def = {.after = MAX(at - tyd_now(ctx), TYD_NEXT_TICK),
                         .opcode = OP_ALARM,
                         .body = tyd_bytes_of(&self, sizeof(void *)),
                         .label = "ai alarm",
                         .prefetch = sizeof *self};
    if (tyd_timer_start(ctx, &def, &self->alarm) == TYD_OK) return;
    buff_core_warn(ctx, monster_unit(self)->buffs.core,
                   "a monster has no timer, so it waits for its next event");
}

void beat_stop(tyd_ctx *ctx, struct monster *self) {
    beat_set(ctx, self, NO_PACE);
    beat_set_alarm(ctx, self, TYD_FOREVER);
    monster_set_awake(self, false);
}

/* A zone's timer that runs only while there is work for it. Any actor of the core may bring that
 * work, but only the zone can start its timers, so it is sent the timer's own opcode. */
#pragma once

#include <tickyard/timer.h>

/* Zero it. */
struct pulse {
    tyd_timer timer;
    bool is_running; /* or the zone has been asked */
};

/* False if the zone can't be asked. */
static inline bool pulse_rouse(tyd_ctx *ctx, struct pulse *self, tyd_actor zone, uint16_t opcode) {
    if (!self->is_running) self->is_running = tyd_send(ctx, zone, opcode, TYD_NO_BODY) == TYD_OK;
    return self->is_running;
}

/* For the handler of that opcode, while there is no timer. */
static inline tyd_status pulse_start(tyd_ctx *ctx, struct pulse *self, const tyd_timer_def *def) {
    tyd_status status = tyd_timer_start(ctx, def, &self->timer);
    self->is_running = status == TYD_OK;
    return status;
}

static inline void pulse_stop(tyd_ctx *ctx, struct pulse *self) {
    tyd_timer_cancel(ctx, self->timer);
    *self = (struct pulse){0};
}

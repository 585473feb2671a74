/* An actor's timers. Each fires as a message to the actor that started it, and ends with it. */
#ifndef TICKYARD_TIMER_H
#define TICKYARD_TIMER_H

#include <tickyard/message.h>
#include <tickyard/schedule.h>

#define TYD_TIMER_BODY_MAX 32

typedef struct tyd_timer_def {
    tyd_duration after; /* until the first firing; default: `every`, or else the next tick */
    tyd_duration every; /* the period; default: fire once */
    uint32_t count;     /* periods in all; default: for ever */
    tyd_missed_policy missed;
    uint16_t opcode; /* one that this actor handles */
    tyd_bytes body;  /* copied; up to TYD_TIMER_BODY_MAX bytes */
} tyd_timer_def;

/* Starts a timer. It never fires before tyd_now() plus its delay, never drifts, and gets through a
 * full mailbox. `timer` may be NULL.
 *
 * TYD_UNKNOWN_OPCODE, TYD_BAD_SIZE, TYD_LIMIT, TYD_NO_MEMORY. TYD_INVALID for a bad definition, or
 * outside an actor. */
TYD_API tyd_status tyd_timer_start_sized(tyd_ctx *ctx, const tyd_timer_def *def, size_t def_size,
                                         tyd_timer *timer);

static inline tyd_status tyd_timer_start(tyd_ctx *ctx, const tyd_timer_def *def, tyd_timer *timer) {
    return tyd_timer_start_sized(ctx, def, sizeof *def, timer);
}

/* The calls below return TYD_NOT_FOUND if the timer has ended or is another actor's. A timer has
 * ended once the handler of its last firing begins. */

/* After this the timer does not fire, even if its message is already in the mailbox. */
TYD_API tyd_status tyd_timer_cancel(tyd_ctx *ctx, tyd_timer timer);

/* Moves the next firing to `after` from now. A repeat goes on from there. */
TYD_API tyd_status tyd_timer_rearm(tyd_ctx *ctx, tyd_timer timer, tyd_duration after);

#endif

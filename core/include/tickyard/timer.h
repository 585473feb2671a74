/* An actor's timers. Each fires as a message to the actor that started it, and ends with it. */
#ifndef TICKYARD_TIMER_H
#define TICKYARD_TIMER_H

#include <tickyard/message.h>
#include <tickyard/schedule.h>

#define TYD_TIMER_BODY_MAX 32

/* One link of a chain. It is timed from when the last firing of the link before was due, or if that
 * was work, from its result. Only the last link may repeat for ever. */
typedef struct tyd_timer_step {
    tyd_duration after;
    tyd_duration every;
    uint32_t count;
    tyd_missed_policy missed;
    uint16_t opcode; /* default: the timer's */
    tyd_bytes body;  /* default: the timer's */
    const char *work;
} tyd_timer_step;

#define TYD_STEPS(...) TYD_ITEMS(tyd_timer_step, __VA_ARGS__)

typedef struct tyd_timer_def {
    tyd_duration after; /* until the first firing; default: `every`, or else the next tick */
    tyd_duration every; /* the period; default: fire once */
    uint32_t count;     /* periods in all; default: for ever */
    tyd_missed_policy missed;
    uint16_t opcode; /* one that this actor handles */
    tyd_bytes body;  /* copied; up to TYD_TIMER_BODY_MAX bytes */
    /* Optional: each firing gives the body to this TYD_WORK on a worker, and the message carries
     * its status and result. The timer goes on once that has come. */
    const char *work;
    const char *label;                 /* optional, for the console; copied */
    uint64_t group;                    /* any key but 0. Each module has its own in each actor */
    TYD_LIST_OF(tyd_timer_step) steps; /* a chain, in place of `work` and the first four; copied */
    /* A hint, if the body is one pointer: this many bytes there, up to 1 KiB, are brought into the
     * cache before each firing. The pointer need not stay valid. A group, work or steps leave it
     * out. */
    size_t prefetch;
} tyd_timer_def;

/* Starts a timer. It never fires before tyd_now() plus its delay, never drifts, and gets through a
 * full mailbox. `timer` may be NULL.
 *
 * TYD_LIMIT, TYD_NO_MEMORY. These are logged with their cause: TYD_UNKNOWN_OPCODE, TYD_BAD_SIZE,
 * TYD_NOT_FOUND for unknown work, and TYD_INVALID for a bad definition or outside an actor. */
TYD_API tyd_status tyd_timer_start(tyd_ctx *ctx, const tyd_timer_def *def, tyd_timer *timer);

/* The calls below return TYD_NOT_FOUND if the timer has ended or is another actor's. A timer has
 * ended once the handler of its last firing begins. */

/* After this the timer does not fire, even if its message is already in the mailbox. Work that has
 * begun finishes, unheard. */
TYD_API tyd_status tyd_timer_cancel(tyd_ctx *ctx, tyd_timer timer);

/* Moves the next firing to `after` from now. A repeat or chain goes on from there. A paused timer
 * stays paused, with that much remaining. Work that has begun finishes unheard, and runs again
 * then. TYD_INVALID for a calendar timer. */
TYD_API tyd_status tyd_timer_rearm(tyd_ctx *ctx, tyd_timer timer, tyd_duration after);

/* A paused timer keeps the time that remains, and the result of work that had begun. Pausing or
 * resuming twice changes nothing. */
TYD_API tyd_status tyd_timer_pause(tyd_ctx *ctx, tyd_timer timer);
TYD_API tyd_status tyd_timer_resume(tyd_ctx *ctx, tyd_timer timer);

/* The time until the next firing, before rounding to a tick; 0 if it is due. */
TYD_API tyd_status tyd_timer_remaining(tyd_ctx *ctx, tyd_timer timer, tyd_duration *remaining);

/* Each acts on the timers that are in one of this module's groups in this actor, and returns how
 * many. */
TYD_API size_t tyd_timer_cancel_group(tyd_ctx *ctx, uint64_t group);
TYD_API size_t tyd_timer_pause_group(tyd_ctx *ctx, uint64_t group);
TYD_API size_t tyd_timer_resume_group(tyd_ctx *ctx, uint64_t group);

#endif

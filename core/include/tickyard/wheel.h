/* The timing wheel on its own, for a frame loop or another reactor: link tickyard::wheel.
 * It has no thread and no clock. Use each wheel from one thread at a time. */
#ifndef TICKYARD_WHEEL_H
#define TICKYARD_WHEEL_H

#include <tickyard/schedule.h>
#include <tickyard/status.h>

typedef struct tyd_wheel tyd_wheel;

/* Means something only to the wheel that gave it. Zero bits are none, and it never comes to name a
 * newer timer. */
typedef struct tyd_wheel_timer {
    uint64_t bits;
} tyd_wheel_timer;

typedef struct tyd_wheel_def {
    tyd_duration tick; /* deadlines round up to a multiple of this; default 1 ms */
    tyd_time now;      /* the clock's reading now, 0 or more */
    uint32_t timers;   /* the most at once; default 16,777,216, at most 50,331,648 */
    uint32_t budget;   /* the most firings in one tyd_wheel_advance; default: all that are due */
} tyd_wheel_def;

/* Valid until the callback returns. */
typedef struct tyd_firing {
    void *user;
    tyd_wheel_timer timer;
    tyd_time due;    /* when this firing was asked for, before rounding */
    uint32_t missed; /* periods skipped before it */
    uint32_t step;   /* of its chain, from 0 */
} tyd_firing;

/* A callback may start and change timers, its own included. It must not destroy the wheel. */
typedef void tyd_wheel_fn(tyd_wheel *wheel, const tyd_firing *firing);

/* One link of a chain, timed from when the last firing of the link before was due. Only the last
 * may repeat for ever. */
typedef struct tyd_wheel_step {
    tyd_duration after;
    tyd_duration every;
    uint32_t count;
    tyd_missed_policy missed;
    tyd_wheel_fn *fn; /* default: the timer's */
} tyd_wheel_step;

#define TYD_WHEEL_STEPS(...) TYD_ITEMS(tyd_wheel_step, __VA_ARGS__)

typedef struct tyd_wheel_timer_def {
    tyd_duration after; /* until the first firing; default: `every`, or else the next tick */
    tyd_duration every; /* the period; default: fire once */
    uint32_t count;     /* periods in all; default: for ever */
    tyd_missed_policy missed;
    tyd_wheel_fn *fn;
    void *user;     /* never read, but fetched into the cache just before `fn` runs */
    uint64_t group; /* any key but 0, such as its owner's id */
    TYD_LIST_OF(tyd_wheel_step) steps; /* a chain, in place of the first four fields; copied */
} tyd_wheel_timer_def;

/* Makes a wheel, which the caller destroys. TYD_INVALID, TYD_NO_MEMORY. */
TYD_API tyd_status tyd_wheel_create(const tyd_wheel_def *def, tyd_wheel **wheel);

/* Frees the wheel and its timers without firing them. NULL is allowed. */
TYD_API void tyd_wheel_destroy(tyd_wheel *wheel);

/* Sets the clock, and fires what is due, earliest tick first. Returns the number fired. The clock
 * never goes back: an earlier `now` only fires what a budget left over. From a callback it does
 * nothing. */
TYD_API size_t tyd_wheel_advance(tyd_wheel *wheel, tyd_time now);

/* The latest time given to the wheel. Delays count from it. */
TYD_API tyd_time tyd_wheel_now(const tyd_wheel *wheel);

/* When to advance next, or TYD_FOREVER. It is never later than the next firing. It can be earlier
 * when hundreds of timers are due close together, which the wheel sorts ahead of need. */
TYD_API tyd_time tyd_wheel_next_deadline(tyd_wheel *wheel);

/* Starts a timer. `timer` may be NULL. TYD_INVALID, TYD_LIMIT, TYD_NO_MEMORY. */
TYD_API tyd_status tyd_wheel_start(tyd_wheel *wheel, const tyd_wheel_timer_def *def,
                                   tyd_wheel_timer *timer);

/* The calls below return TYD_NOT_FOUND if the timer has ended, which it has once the callback of
 * its last firing begins. */

TYD_API tyd_status tyd_wheel_cancel(tyd_wheel *wheel, tyd_wheel_timer timer);

/* Moves the next firing to `after` from now. A repeat or chain goes on from there. A paused timer
 * stays paused, with that much remaining. */
TYD_API tyd_status tyd_wheel_rearm(tyd_wheel *wheel, tyd_wheel_timer timer, tyd_duration after);

/* A paused timer keeps the time that remains. Pausing or resuming twice changes nothing. */
TYD_API tyd_status tyd_wheel_pause(tyd_wheel *wheel, tyd_wheel_timer timer);
TYD_API tyd_status tyd_wheel_resume(tyd_wheel *wheel, tyd_wheel_timer timer);

/* The time until the next firing, before rounding to a tick; 0 if it is due. */
TYD_API tyd_status tyd_wheel_remaining(const tyd_wheel *wheel, tyd_wheel_timer timer,
                                       tyd_duration *remaining);

/* Each acts on the timers that are in the group now, and returns how many those are. */
TYD_API size_t tyd_wheel_cancel_group(tyd_wheel *wheel, uint64_t group);
TYD_API size_t tyd_wheel_pause_group(tyd_wheel *wheel, uint64_t group);
TYD_API size_t tyd_wheel_resume_group(tyd_wheel *wheel, uint64_t group);

#endif

/* Timers that follow the wall clock: at an instant, or at a local time in a named time zone. */
#ifndef TICKYARD_CALENDAR_H
#define TICKYARD_CALENDAR_H

#include <tickyard/timer.h>

typedef enum tyd_recurrence {
    TYD_ONCE = 0,
    TYD_DAILY,
    TYD_WEEKLY,
    TYD_MONTHLY,
} tyd_recurrence;

enum {
    TYD_MONDAY = 1,
    TYD_TUESDAY,
    TYD_WEDNESDAY,
    TYD_THURSDAY,
    TYD_FRIDAY,
    TYD_SATURDAY,
    TYD_SUNDAY
};

/* A local time that a change of the clocks skips means the moment of the change. One that comes
 * twice means the first. */
typedef struct tyd_calendar_def {
    tyd_recurrence repeat;
    uint32_t year;  /* TYD_ONCE: 1970 to 2261 */
    uint32_t month; /* TYD_ONCE: 1 to 12 */
    /* TYD_ONCE: a day that the month has. TYD_WEEKLY: a weekday. TYD_MONTHLY: 1 to 31, where a
     * shorter month takes its last. */
    uint32_t day;
    uint32_t hour;
    uint32_t minute;
    uint32_t second;
    tyd_missed_policy missed;
    const char *time_zone; /* such as "Europe/Berlin"; default: UTC */
    tyd_wall_time at;      /* TYD_ONCE: an instant, in place of the date, time and time zone */

    /* As in a tyd_timer_def. */
    uint16_t opcode;
    tyd_bytes body;
    const char *work;
    const char *label;
    uint64_t group;
} tyd_calendar_def;

/* Starts a timer, which the calls of timer.h take. An instant that has passed fires at the next
 * tick. Pausing holds back its firings, but does not move them.
 *
 * The errors of tyd_timer_start. TYD_NOT_FOUND for an unknown time zone, which the log names. */
TYD_API tyd_status tyd_calendar_start(tyd_ctx *ctx, const tyd_calendar_def *def, tyd_timer *timer);

/* The first time after `after` that `def` names, or TYD_FOREVER if there is none. It reads only the
 * fields that say when. TYD_INVALID, TYD_NOT_FOUND. */
TYD_API tyd_status tyd_calendar_next(tyd_ctx *ctx, const tyd_calendar_def *def, tyd_wall_time after,
                                     tyd_wall_time *next);

/* The wall clock. It can jump either way, so measure durations with tyd_now. */
TYD_API tyd_wall_time tyd_wall_now(const tyd_ctx *ctx);

#endif

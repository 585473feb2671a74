/* The times that a calendar rule names. */
#pragma once

#include <tickyard/calendar.h>

#include "calendar/time_zone.h"

typedef struct {
    tyd_recurrence repeat;
    int day;
    int32_t time_of_day; /* in seconds */
    const time_zone *zone;
    tyd_wall_time at; /* of TYD_ONCE */
} calendar_rule;

/* Returns what is wrong with the fields of `def` that say when, or NULL. */
const char *calendar_rule_init(calendar_rule *self, const tyd_calendar_def *def,
                               const time_zone *in);

/* The first time after `after`, or TYD_FOREVER. */
tyd_wall_time calendar_next(const calendar_rule *self, tyd_wall_time after);

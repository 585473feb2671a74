/* Checks a calendar rule, and finds its next time. */
#include "calendar/rule.h"

#include "base/civil.h"
#include "common/check.h"

/* The years that a tyd_wall_time holds whole. */
enum { FIRST_YEAR = 1970, LAST_YEAR = 2261 };

static tyd_wall_time time_on(const calendar_rule *self, int64_t day_number) {
    int64_t seconds =
        time_zone_time_of(self->zone, day_number * SECONDS_IN_DAY + self->time_of_day);
    tyd_wall_time time;
    if (!__builtin_mul_overflow(seconds, TYD_SEC(1), &time)) return time;
    return seconds > 0 ? TYD_FOREVER : INT64_MIN;
}

static const char *once_fault(const tyd_calendar_def *def) {
    bool has_date = def->year || def->month || def->day;
    if (def->at) {
        bool has_more = has_date || def->hour || def->minute || def->second || def->time_zone;
        return has_more ? "`at` takes the place of the date, time and zone" : NULL;
    }
    if (!def->year || !def->month || !def->day) return "give `repeat`, `at`, or a whole date";
    if (def->year < FIRST_YEAR || def->year > LAST_YEAR) return "`year` must be from 1970 to 2261";
    bool exists =
        def->month <= 12 && def->day <= (uint32_t)days_in_month(def->year, (int)def->month);
    return exists ? NULL : "there is no such date";
}

static const char *fault_of(const tyd_calendar_def *def) {
    if (def->hour > 23 || def->minute > 59 || def->second > 59)
        return "the time must be from 00:00:00 to 23:59:59";
    if (def->repeat == TYD_ONCE) return once_fault(def);
    if (def->at || def->year || def->month) return "a repeat takes no `at`, `year` or `month`";
    switch (def->repeat) {
    case TYD_DAILY: return def->day ? "TYD_DAILY takes no `day`" : NULL;
    case TYD_WEEKLY: return def->day - 1 < 7 ? NULL : "`day` must be TYD_MONDAY to TYD_SUNDAY";
    case TYD_MONTHLY: return def->day - 1 < 31 ? NULL : "`day` must be from 1 to 31";
    default: return "`repeat` is unknown";
    }
}

const char *calendar_rule_init(calendar_rule *self, const tyd_calendar_def *def,
                               const time_zone *in) {
    const char *fault = fault_of(def);
    if (fault) return fault;
    int32_t time_of_day = (int32_t)(def->hour * SECONDS_IN_HOUR + def->minute * 60 + def->second);
    *self = (calendar_rule){def->repeat, (int)def->day, time_of_day, in, def->at};
    if (def->year) {
        civil_date date = {def->year, (int)def->month, (int)def->day};
        self->at = time_on(self, civil_day_number(date));
    }
    return NULL;
}

static bool falls_on(const calendar_rule *self, int64_t day_number) {
    if (self->repeat == TYD_DAILY) return true;
    if (self->repeat == TYD_WEEKLY) return civil_weekday(day_number) == self->day % DAYS_IN_WEEK;
    civil_date date = civil_date_of(day_number);
    return date.day == MIN(self->day, days_in_month(date.year, date.month));
}

tyd_wall_time calendar_next(const calendar_rule *self, tyd_wall_time after) {
    if (self->repeat == TYD_ONCE) return self->at > after ? self->at : TYD_FOREVER;
    if (after == TYD_FOREVER) return TYD_FOREVER;
    int64_t seconds = floor_divide(after, TYD_SEC(1));
    int64_t local = seconds + time_zone_period_at(self->zone, seconds).offset;
    for (int64_t day = floor_divide(local, SECONDS_IN_DAY);; day++) {
        tyd_wall_time time = falls_on(self, day) ? time_on(self, day) : after;
        if (time > after) return time;
    }
}

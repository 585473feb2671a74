/* Parses a POSIX TZ string, and works out its changes. */
#include "calendar/time_zone_rule.h"

#include <string.h>

#include "base/civil.h"
#include "common/check.h"

enum { OFFSET_HOURS_MAX = 24, CHANGE_HOURS_MAX = 167, DEFAULT_CHANGE_TIME = 2 * SECONDS_IN_HOUR };

/* Each of these takes something from the front of `*text`, or returns false. */

static bool take(const char **text, char expected) {
    if (**text != expected) return false;
    ++*text;
    return true;
}

static bool take_number(const char **text, int32_t min, int32_t max, int32_t *number) {
    const char *first = *text;
    for (*number = 0; **text >= '0' && **text <= '9' && *number <= max; ++*text)
        *number = *number * 10 + (**text - '0');
    return *text > first && *number >= min && *number <= max;
}

static bool take_name(const char **text) {
    bool is_quoted = take(text, '<');
    size_t length = strcspn(*text, is_quoted ? ">" : "0123456789+-,");
    *text += length;
    return length > 0 && (!is_quoted || take(text, '>'));
}

static bool take_time(const char **text, int32_t hours_max, int32_t *time) {
    bool is_negative = !take(text, '+') && take(text, '-');
    int32_t hours, minutes = 0, seconds = 0;
    if (!take_number(text, 0, hours_max, &hours)) return false;
    if (take(text, ':') && !take_number(text, 0, 59, &minutes)) return false;
    if (take(text, ':') && !take_number(text, 0, 59, &seconds)) return false;
    *time = (hours * SECONDS_IN_HOUR + minutes * 60 + seconds) * (is_negative ? -1 : 1);
    return true;
}

/* POSIX counts west. */
static bool take_offset(const char **text, int32_t *offset) {
    if (!take_time(text, OFFSET_HOURS_MAX, offset)) return false;
    *offset = -*offset;
    return true;
}

static bool take_day(const char **text, time_zone_change *change) {
    if (take(text, 'M')) {
        change->kind = CHANGE_ON_WEEKDAY;
        return take_number(text, 1, 12, &change->month) && take(text, '.') &&
               take_number(text, 1, 5, &change->week) && take(text, '.') &&
               take_number(text, 0, 6, &change->day);
    }
    change->kind = take(text, 'J') ? CHANGE_ON_DAY_WITHOUT_LEAP : CHANGE_ON_DAY;
    return take_number(text, change->kind == CHANGE_ON_DAY ? 0 : 1, 365, &change->day);
}

static bool take_change(const char **text, time_zone_change *change) {
    change->time = DEFAULT_CHANGE_TIME;
    return take(text, ',') && take_day(text, change) &&
           (!take(text, '/') || take_time(text, CHANGE_HOURS_MAX, &change->time));
}

bool time_zone_rule_parse(time_zone_rule *rule, const char *text) {
    *rule = (time_zone_rule){0};
    if (!take_name(&text) || !take_offset(&text, &rule->standard_offset)) return false;
    rule->has_summer = *text != '\0';
    if (!rule->has_summer) return true;

    rule->summer_offset = rule->standard_offset + SECONDS_IN_HOUR;
    return take_name(&text) && (*text == ',' || take_offset(&text, &rule->summer_offset)) &&
           take_change(&text, &rule->summer_begins) && take_change(&text, &rule->summer_ends) &&
           *text == '\0';
}

static int64_t day_of_change(const time_zone_change *change, int64_t year) {
    if (change->kind != CHANGE_ON_WEEKDAY) {
        int64_t day = civil_day_number((civil_date){year, 1, 1}) + change->day;
        if (change->kind == CHANGE_ON_DAY) return day;
        return day - 1 + (is_leap_year(year) && change->day > 31 + 28);
    }
    int64_t first = civil_day_number((civil_date){year, change->month, 1});
    int days = (change->day - civil_weekday(first) + DAYS_IN_WEEK) % DAYS_IN_WEEK +
               (change->week - 1) * DAYS_IN_WEEK;
    return first + (days < days_in_month(year, change->month) ? days : days - DAYS_IN_WEEK);
}

time_zone_period time_zone_rule_period(const time_zone_rule *rule, int64_t time) {
    time_zone_period period = {rule->standard_offset, INT64_MAX};
    if (!rule->has_summer) return period;

    /* A change can fall in the year next to its own. Where one summer ends as the next begins,
     * the later year's counts. */
    int64_t year = civil_date_of(floor_divide(time, SECONDS_IN_DAY)).year;
    int64_t latest = INT64_MIN;
    for (int64_t each = year - 2; each <= year + 2; each++) {
        for (int begins = 0; begins <= 1; begins++) {
            const time_zone_change *change = begins ? &rule->summer_begins : &rule->summer_ends;
            int32_t before = begins ? rule->standard_offset : rule->summer_offset;
            int64_t at = day_of_change(change, each) * SECONDS_IN_DAY + change->time - before;
            if (at > time) {
                period.end = MIN(period.end, at);
            } else if (at >= latest) {
                latest = at;
                period.offset = begins ? rule->summer_offset : rule->standard_offset;
            }
        }
    }
    return period;
}

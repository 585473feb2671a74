/* Dates in the Gregorian calendar, and days counted from 1 January 1970. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { SECONDS_IN_HOUR = 3600, SECONDS_IN_DAY = 86400, DAYS_IN_WEEK = 7 };

typedef struct {
    int64_t year;
    int month; /* from 1 */
    int day;   /* from 1 */
} civil_date;

/* Rounds down, where / rounds toward zero. `divisor` is positive. */
static inline int64_t floor_divide(int64_t value, int64_t divisor) {
    return value / divisor - (value % divisor < 0);
}

bool is_leap_year(int64_t year);
int days_in_month(int64_t year, int month);

int64_t civil_day_number(civil_date date);
civil_date civil_date_of(int64_t day_number);

/* From 0 for Sunday. */
int civil_weekday(int64_t day_number);

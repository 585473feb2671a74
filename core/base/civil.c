/* Converts between dates and day numbers. */
#include "base/civil.h"

enum { DAYS_IN_400_YEARS = 146097, EPOCH_YEAR = 1970, EPOCH_WEEKDAY = 4 };

bool is_leap_year(int64_t year) {
    return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
}

int days_in_month(int64_t year, int month) {
    static const int lengths[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    return lengths[month - 1] + (month == 2 && is_leap_year(year));
}

static int64_t leap_years_before(int64_t year) {
    return floor_divide(year - 1, 4) - floor_divide(year - 1, 100) + floor_divide(year - 1, 400);
}

static int64_t first_day_of(int64_t year) {
    return (year - EPOCH_YEAR) * 365 + leap_years_before(year) - leap_years_before(EPOCH_YEAR);
}

int64_t civil_day_number(civil_date date) {
    int64_t number = first_day_of(date.year) + date.day - 1;
    for (int month = 1; month < date.month; month++) number += days_in_month(date.year, month);
    return number;
}

civil_date civil_date_of(int64_t day_number) {
    /* The mean length of a year finds it to within one. */
    int64_t year = EPOCH_YEAR + floor_divide(day_number * 400, DAYS_IN_400_YEARS) + 1;
    while (first_day_of(year) > day_number) year--;

    civil_date date = {year, 1, (int)(day_number - first_day_of(year)) + 1};
    for (; date.day > days_in_month(year, date.month); date.month++)
        date.day -= days_in_month(year, date.month);
    return date;
}

int civil_weekday(int64_t day_number) {
    int64_t from_a_sunday = day_number + EPOCH_WEEKDAY;
    return (int)(from_a_sunday - floor_divide(from_a_sunday, DAYS_IN_WEEK) * DAYS_IN_WEEK);
}

/* The reader of time zones, against glibc. */
#include <criterion/criterion.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/civil.h"
#include "calendar/tz_database.h"
#include "common/check.h"

static const int64_t year = 365 * (int64_t)SECONDS_IN_DAY;

static void expect_offset(const time_zone *ours, int64_t time) {
    struct tm parts;
    CHECK(localtime_r(&(time_t){time}, &parts));
    int32_t offset = time_zone_period_at(ours, time).offset;
    if (offset == parts.tm_gmtoff) return;
    cr_assert_fail("%s at %ld: %d, not %ld", getenv("TZ"), time, offset, parts.tm_gmtoff);
}

/* Both sides of every change that we know of, and enough between to find any that we don't. */
static void compare(const time_zone *ours, const char *tz, int64_t from) {
    setenv("TZ", tz, 1);
    tzset();
    for (int64_t time = from; time < 90 * year;) {
        int64_t next = MIN(time_zone_period_at(ours, time).end, time + year / 9);
        expect_offset(ours, next - 1);
        expect_offset(ours, next);
        int64_t local = next + time_zone_period_at(ours, next).offset;
        int64_t found = time_zone_time_of(ours, local);
        CHECK(found <= next && found + time_zone_period_at(ours, found).offset == local);
        time = next;
    }
}

Test(zones, every_installed_one_agrees_with_glibc_from_1900_to_2060) {
    tz_database zones = {0};
    cr_assert(tz_database_load(&zones, tz_database_folder()));
    cr_assert_gt(zones.count, 300);
    for (size_t i = 0; i < zones.count; i++) {
        char tz[4096];
        snprintf(tz, sizeof tz, ":%s/%s", tz_database_folder(), zones.entries[i].name);
        compare(tz_database_find(&zones, zones.entries[i].name), tz, -70 * year);
    }
    cr_assert(tz_database_find(&zones, "America/Argentina/Buenos_Aires"));
    cr_assert_null(tz_database_find(&zones, "zone.tab"));
    tz_database_free(&zones);
}

Test(zones, each_form_of_rule_agrees_with_glibc) {
    const char *rules[] = {"<+0330>-3:30<+0430>,J79/24,J263/24", "AAA3BBB2:15:10,59,300/-20",
                           "IST-1GMT0,M10.5.0,M3.5.0/1",         "IST-2IDT,M3.4.4/26,M10.5.0",
                           "<-04>+4<-03>,M9.1.6/24,M4.1.6/24",   "<+14>-14"};
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        time_zone ours = {0};
        cr_assert(time_zone_rule_parse(&ours.rule, rules[i]), "%s", rules[i]);
        compare(&ours, rules[i], year);
    }
}

Test(zones, summer_time_can_last_all_year) {
    time_zone_rule rule;
    cr_assert(time_zone_rule_parse(&rule, "EST5EDT,0/0,J365/25"));
    for (int64_t time = 0; time < 5 * year; time += SECONDS_IN_HOUR) {
        CHECK(time_zone_rule_period(&rule, time).offset == -4 * SECONDS_IN_HOUR);
    }
}

Test(zones, a_malformed_rule_is_refused) {
    const char *rules[] = {
        "",          "CET",         "<CET-1",   "CET-99", "CET-1CEST",         "A1B,M13.1.0,5",
        "A1B,J0,J9", "A1B,1,2/168", "A1B,1,2x", "A1:60",  "A99999999999999999"};
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        cr_assert_not(time_zone_rule_parse(&(time_zone_rule){0}, rules[i]), "%s", rules[i]);
    }
}

static tyd_status parse_copy(const char *file, size_t size) {
    char *exact = malloc(MAX(size, 1));
    CHECK(exact);
    time_zone ours;
    tyd_status status = time_zone_parse(&ours, tyd_bytes_of(memcpy(exact, file, size), size));
    if (status == TYD_OK) time_zone_time_of(&ours, 200 * year);
    time_zone_free(&ours);
    free(exact);
    return status;
}

Test(zones, a_file_that_is_cut_short_is_refused_and_a_damaged_one_is_safe) {
    char path[4096];
    static char file[8192];
    snprintf(path, sizeof path, "%s/Europe/Berlin", tz_database_folder());
    FILE *stream = fopen(path, "rb");
    CHECK(stream);
    size_t size = fread(file, 1, sizeof file, stream);
    fclose(stream);
    cr_assert_eq(parse_copy(file, size), TYD_OK);

    size_t refusals = 0;
    for (size_t i = 0; i < size; i++) {
        CHECK(parse_copy(file, i) == TYD_INVALID);
        file[i] = (char)~file[i];
        refusals += parse_copy(file, size) != TYD_OK;
        file[i] = (char)~file[i];
    }
    cr_assert_gt(refusals, 50);
}

Test(zones, a_system_without_any_still_has_utc) {
    tz_database zones = {0};
    cr_assert(tz_database_load(&zones, "/nonexistent"));
    cr_assert_null(tz_database_find(&zones, "Europe/Berlin"));
    cr_assert_eq(time_zone_time_of(tz_database_find(&zones, "UTC"), 12345), 12345);
    tz_database_free(&zones);
}

Test(zones, dates_agree_with_glibc_for_a_thousand_years) {
    for (int64_t day = -182000; day < 183000; day++) {
        struct tm parts;
        CHECK(gmtime_r(&(time_t){day * SECONDS_IN_DAY}, &parts));
        civil_date date = civil_date_of(day);
        if (date.year != parts.tm_year + 1900 || date.month != parts.tm_mon + 1 ||
            date.day != parts.tm_mday || civil_weekday(day) != parts.tm_wday ||
            civil_day_number(date) != day) {
            cr_assert_fail("day %ld", day);
        }
    }
}

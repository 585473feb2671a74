/* A time zone's file, and the calendar's rules in that zone. The seeds are the system's. */
#include <limits.h>
#include <stdio.h>

#include "base/civil.h"
#include "calendar/rule.h"
#include "calendar/tz_database.h"
#include "fuzz.h"

enum { FILE_MAX = 8192, OFFSET_MAX = 26 * SECONDS_IN_HOUR };

static void check_at(const time_zone *read, tyd_wall_time time) {
    int64_t second = time / TYD_SEC(1);
    time_zone_period period = time_zone_period_at(read, second);
    CHECK(period.end > second && abs(period.offset) <= OFFSET_MAX);
    /* The clocks show this now, so they first did no later. */
    int64_t first = time_zone_time_of(read, second + period.offset);
    CHECK(first <= second &&
          first + time_zone_period_at(read, first).offset >= second + period.offset);

    static const tyd_calendar_def defs[] = {{.repeat = TYD_DAILY, .hour = 2, .minute = 30},
                                            {.repeat = TYD_MONTHLY, .day = 31}};
    for (size_t i = 0; i < COUNT_OF(defs); i++) {
        calendar_rule rule;
        CHECK(!calendar_rule_init(&rule, &defs[i], read));
        tyd_wall_time next = calendar_next(&rule, time);
        CHECK(next > time && next - time < TYD_DAYS(i ? 64 : 5));
    }
}

static void run(tyd_bytes input) {
    time_zone read;
    tyd_status status = time_zone_parse(&read, input);
    CHECK(status == TYD_OK || status == TYD_INVALID || status == TYD_UNSUPPORTED);
    if (status != TYD_OK) return;
    /* At some time before 2200, and on each side of the next changes. */
    const int64_t end = 230 * INT64_C(365) * SECONDS_IN_DAY;
    int64_t second = (int64_t)(seed_of(input) % (uint64_t)end) + 1;
    for (int i = 0; i < 4 && second < end; i++, second = time_zone_period_at(&read, second).end) {
        check_at(&read, TYD_SEC(second) - 1);
        check_at(&read, TYD_SEC(second));
    }
    time_zone_free(&read);
}

static void sow(void) {
    static const char *const names[] = {"UTC",          "Asia/Kolkata",        "Pacific/Apia",
                                        "America/Nuuk", "Australia/Lord_Howe", "Pacific/Norfolk"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        char path[PATH_MAX], content[FILE_MAX];
        snprintf(path, sizeof path, "%s/%s", tz_database_folder(), names[i]);
        FILE *file = fopen(path, "rbe");
        CHECK(file);
        size_t size = fread(content, 1, sizeof content, file);
        fclose(file);
        add_seed(tyd_bytes_of(content, size));

        /* No zone of today has these forms of a rule. */
        char *last_line = memrchr(content, '\n', size - 1);
        CHECK(last_line && size < sizeof content / 2);
        char *end = stpcpy(last_line, "\nA-1:02:03B+24,J60/-167,365/167:59\n");
        add_seed(tyd_bytes_of(content, (size_t)(end - content)));
    }
}

const fuzz_target tzif_target = {"tzif", FILE_MAX, .sow = sow, .run = run};

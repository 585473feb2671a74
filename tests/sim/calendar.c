/* Calendar timers, on a virtual wall clock. */
#include <stdlib.h>
#include <time.h>

#include "stage.h"

/* The server's own zone must make no difference. */
static void live_far_away(void) {
    setenv("TZ", "Pacific/Chatham", 1);
    tzset();
}

TestSuite(calendar, .init = live_far_away, .fini = close_stage);

static tyd_wall_time utc(const char *text) {
    struct tm parts = {0};
    cr_assert(strptime(text, "%Y-%m-%d %H:%M", &parts));
    return TYD_SEC(timegm(&parts));
}

static tyd_timer timer;

static void note_wall_time(tyd_ctx *ctx, const entry *last) {
    stage.journal[stage.entries - 1].value = tyd_wall_now(ctx);
}

static void start_at(const char *now, tyd_calendar_def def) {
    OPEN_STAGE();
    stage.hook = note_wall_time;
    tyd_sim_set_wall_time(stage.sim, utc(now));
    def.opcode = OP_NOTE;
    AS(stage.director) OK(tyd_calendar_start(ctx, &def, &timer));
}
#define START_AT(now, ...) start_at(now, (tyd_calendar_def){__VA_ARGS__})

static void advance_hours(int hours) {
    tyd_sim_advance(stage.sim, TYD_HOURS(hours));
}

static void expect_firings(const char *const times[]) {
    size_t count = 0;
    for (; times[count]; count++) {
        cr_assert(count < stage.entries, "nothing fired at %s", times[count]);
        /* One that is overdue fires at the next tick. */
        tyd_duration late = stage.journal[count].value - utc(times[count]);
        cr_assert(late == 0 || late == TYD_MS(1), "%s is off by %ld ns", times[count], late);
    }
    EXPECT(stage.entries, count);
}
#define EXPECT_FIRINGS(...) expect_firings((const char *const[]){__VA_ARGS__, NULL})

Test(calendar, daily_fires_at_the_local_time) {
    START_AT("2027-01-01 00:00", .repeat = TYD_DAILY, .hour = 4, .time_zone = "Asia/Shanghai");
    advance_hours(48);
    EXPECT_FIRINGS("2027-01-01 20:00", "2027-01-02 20:00");
    EXPECT(stage.journal[0].at, TYD_HOURS(20));
}

Test(calendar, daily_follows_the_change_to_summer_time) {
    START_AT("2027-03-27 00:00", .repeat = TYD_DAILY, .hour = 6, .time_zone = "Europe/Berlin");
    advance_hours(48);
    EXPECT_FIRINGS("2027-03-27 05:00", "2027-03-28 04:00");
}

#define HALF_PAST_TWO .repeat = TYD_DAILY, .hour = 2, .minute = 30, .time_zone = "Europe/Berlin"

Test(calendar, a_time_that_is_skipped_fires_once_at_the_change) {
    START_AT("2027-03-27 12:00", HALF_PAST_TWO);
    advance_hours(48);
    EXPECT_FIRINGS("2027-03-28 01:00", "2027-03-29 00:30");
}

Test(calendar, a_time_that_comes_twice_fires_only_the_first_time) {
    START_AT("2027-10-30 12:00", HALF_PAST_TWO);
    advance_hours(48);
    EXPECT_FIRINGS("2027-10-31 00:30", "2027-11-01 01:30");
}

Test(calendar, nor_does_a_start_between_the_two_fire_at_the_second) {
    START_AT("2027-10-31 01:10", HALF_PAST_TWO);
    advance_hours(30);
    EXPECT_FIRINGS("2027-11-01 01:30");
}

Test(calendar, monthly_on_the_31st_takes_the_last_day_of_a_shorter_month) {
    START_AT("2028-01-01 00:00", .repeat = TYD_MONTHLY, .day = 31);
    advance_hours(125 * 24);
    EXPECT_FIRINGS("2028-01-31 00:00", "2028-02-29 00:00", "2028-03-31 00:00", "2028-04-30 00:00");
}

Test(calendar, weekly_goes_by_the_local_weekday) {
    START_AT("2027-01-01 00:00", .repeat = TYD_WEEKLY, .day = TYD_SUNDAY, .hour = 20,
             .time_zone = "America/Los_Angeles");
    advance_hours(14 * 24);
    EXPECT_FIRINGS("2027-01-04 04:00", "2027-01-11 04:00");
}

Test(calendar, once_is_an_instant_or_a_local_date_and_fires_at_once_if_that_has_passed) {
    START_AT("2027-01-01 00:00", .year = 2050, .month = 7, .day = 1, .hour = 20,
             .time_zone = "Europe/Berlin");
    AS(stage.director) {
        tyd_calendar_def def = {.at = utc("2027-01-01 09:00"), .opcode = OP_NOTE};
        OK(tyd_calendar_start(ctx, &def, NULL));
        def.at = utc("2020-01-01 00:00");
        OK(tyd_calendar_start(ctx, &def, NULL));
    }
    advance_hours(30 * 365 * 24);
    EXPECT_FIRINGS("2027-01-01 00:00", "2027-01-01 09:00", "2050-07-01 18:00");
    EXPECT(metric("timers"), 0);
}

static void jump_to(const char *now) {
    tyd_sim_set_wall_time(stage.sim, utc(now));
}

Test(calendar, it_follows_a_jump_either_way_and_durations_do_not) {
    for (int hours = -1; hours <= 1; hours += 2) {
        START_AT("2027-01-01 00:00", .repeat = TYD_DAILY, .hour = 4);
        AS(stage.director) START(.after = TYD_HOURS(6));
        tyd_sim_set_wall_time(stage.sim, utc("2027-01-01 00:00") + TYD_HOURS(hours));
        advance_hours(10);
        EXPECT(stage.entries, 2);
        EXPECT(stage.journal[0].value, utc("2027-01-01 04:00"));
        EXPECT(stage.journal[1].at, TYD_HOURS(6));
        close_stage();
    }
}

Test(calendar, a_jump_back_over_a_firing_does_not_repeat_it) {
    START_AT("2027-01-01 03:00", .repeat = TYD_DAILY, .hour = 4);
    tyd_sim_advance(stage.sim, TYD_MINUTES(90));
    jump_to("2027-01-01 03:30");
    advance_hours(30);
    EXPECT_FIRINGS("2027-01-01 04:00", "2027-01-02 04:00");
}

Test(calendar, a_wrong_jump_ahead_fires_once_and_its_correction_brings_the_schedule_back) {
    START_AT("2027-01-01 03:00", .repeat = TYD_DAILY, .hour = 4);
    jump_to("2027-01-11 05:00");
    advance_hours(1);
    jump_to("2027-01-01 03:59");
    advance_hours(30);
    EXPECT_FIRINGS("2027-01-11 05:00", "2027-01-02 04:00");
    EXPECT(stage.journal[0].msg.missed, 10);
}

Test(calendar, it_can_catch_up_instead) {
    START_AT("2027-01-01 03:00", .repeat = TYD_DAILY, .hour = 4, .missed = TYD_CATCH_UP);
    jump_to("2027-01-11 05:00");
    advance_hours(1);
    EXPECT(stage.entries, 11);
}

Test(calendar, a_pause_holds_it_back_without_moving_it) {
    START_AT("2027-01-01 00:00", .repeat = TYD_DAILY, .hour = 4, .group = 1);
    for (int hours = 1; hours <= 5; hours += 4) {
        AS(stage.director) EXPECT(tyd_timer_pause_group(ctx, 1), 1);
        advance_hours(hours);
        AS(stage.director) {
            tyd_duration remaining;
            OK(tyd_timer_remaining(ctx, timer, &remaining));
            EXPECT(remaining, hours == 1 ? TYD_HOURS(3) : 0);
            EXPECT(tyd_timer_rearm(ctx, timer, 1), TYD_INVALID);
            OK(tyd_timer_resume(ctx, timer));
        }
    }
    advance_hours(24);
    EXPECT_FIRINGS("2027-01-01 06:00", "2027-01-02 04:00");
}

Test(calendar, it_can_run_work) {
    START_AT("2027-01-01 00:00", .repeat = TYD_DAILY, .hour = 4, .work = "twice",
             .body = NUMBER(60000));
    advance_hours(30);
    EXPECT_FIRINGS("2027-01-01 04:01", "2027-01-02 04:01");
}

Test(calendar, the_next_time_can_be_asked_for_from_any_instant) {
    OPEN_STAGE();
    AS(stage.director) {
        tyd_calendar_def def = {HALF_PAST_TWO};
        tyd_wall_time next;
        OK(tyd_calendar_next(ctx, &def, utc("2027-10-31 00:30"), &next));
        EXPECT(next, utc("2027-11-01 01:30"));
        OK(tyd_calendar_next(ctx, &def, TYD_FOREVER - 1, &next));
        EXPECT(next, TYD_FOREVER);
        OK(tyd_calendar_next(ctx, &def, INT64_MIN, &next));
        cr_assert(next > INT64_MIN && next <= INT64_MIN + TYD_DAYS(1));
    }
}

static void expect_refusal(tyd_calendar_def def, tyd_status status, const char *cause) {
    def.opcode = OP_NOTE;
    AS(stage.director) EXPECT(tyd_calendar_start(ctx, &def, NULL), status);
    expect_log(cause);
}
#define REFUSED(status, cause, ...) expect_refusal((tyd_calendar_def){__VA_ARGS__}, status, cause)

Test(calendar, a_bad_rule_is_refused_with_its_cause) {
    open_logged_stage((tyd_sim_def){0});
    REFUSED(TYD_NOT_FOUND, "no time zone \"Europe/Berln\"; did you mean \"Europe/Berlin\"?",
            .repeat = TYD_DAILY, .time_zone = "Europe/Berln");
    REFUSED(TYD_NOT_FOUND, "\"../zoneinfo/UTC\"", .repeat = TYD_DAILY,
            .time_zone = "../zoneinfo/UTC");
    REFUSED(TYD_INVALID, "give `repeat`", .hour = 4);
    REFUSED(TYD_INVALID, "23:59:59", .repeat = TYD_DAILY, .hour = 24);
    REFUSED(TYD_INVALID, "TYD_MONDAY to", .repeat = TYD_WEEKLY);
    REFUSED(TYD_INVALID, "1 to 31", .repeat = TYD_MONTHLY, .day = 32);
    REFUSED(TYD_INVALID, "no such date", .year = 2027, .month = 2, .day = 29);
    REFUSED(TYD_INVALID, "takes the place", .at = 1, .time_zone = "UTC");
    REFUSED(TYD_NOT_FOUND, "\"thrice\"", .at = 1, .work = "thrice");
    EXPECT(metric("timers_started"), 0);
}

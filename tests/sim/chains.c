/* Actors' chains and groups of timers, and the figures kept on timers. */
#include <stdio.h>

#include "runtime/runtime.h"
#include "stage.h"
#include "wheel/levels.h"

TestSuite(chains, .fini = close_stage);

#define ONCE(ms) \
    { .after = TYD_MS(ms) }

Test(chains, each_step_is_timed_from_the_one_before) {
    OPEN_STAGE();
    AS(stage.director) START(.steps = TYD_STEPS(ONCE(1000), ONCE(1000), ONCE(1000)));
    advance_ms(10000);
    EXPECT_JOURNAL(AT(1000), AT(2000), AT(3000));
    for (int i = 0; i < 3; i++) EXPECT(stage.journal[i].msg.step, i);
    EXPECT(metric("timers"), 0);
}

static tyd_timer start_burn(tyd_ctx *ctx) {
    return START(.body = NUMBER(1),
                 .steps = TYD_STEPS({.every = TYD_SEC(1), .count = 3},
                                    {.after = TYD_SEC(5), .opcode = OP_NUMBER, .body = NUMBER(2)}));
}

Test(chains, a_step_can_repeat_and_have_its_own_message) {
    OPEN_STAGE();
    AS(stage.director) start_burn(ctx);
    advance_ms(20000);
    EXPECT_JOURNAL({1000, OP_NOTE, 1}, {2000, OP_NOTE, 1}, {3000, OP_NOTE, 1},
                   {8000, OP_NUMBER, 2});
}

Test(chains, one_id_cancels_what_is_left) {
    OPEN_STAGE();
    tyd_timer chain = {0};
    AS(stage.director) chain = start_burn(ctx);
    advance_ms(4000);
    AS(stage.director) OK(tyd_timer_cancel(ctx, chain));
    advance_ms(20000);
    EXPECT(stage.entries, 3);
}

static void expect_refusal(tyd_timer_def def, tyd_status status, const char *cause) {
    def.opcode = OP_NOTE;
    tyd_timer timer = {1};
    AS(stage.director) EXPECT(tyd_timer_start(ctx, &def, &timer), status);
    EXPECT(timer.bits, 0);
    expect_log(cause);
}
#define REFUSED(status, cause, ...) \
    expect_refusal((tyd_timer_def){.group = 7, .label = "bad", __VA_ARGS__}, status, cause)

Test(chains, a_bad_one_is_refused_with_its_cause_and_leaves_nothing_behind) {
    open_logged_stage((tyd_sim_def){0});
    REFUSED(TYD_INVALID, "step 0: it repeats for ever", .steps = TYD_STEPS({.every = 1}, ONCE(1)));
    REFUSED(TYD_INVALID, "step 1: `count` needs", .steps = TYD_STEPS(ONCE(1), {.count = 2}));
    REFUSED(TYD_INVALID, "belong in its steps", .after = 1, .steps = TYD_STEPS(ONCE(1)));
    REFUSED(TYD_UNKNOWN_OPCODE, "step 1: no handler",
            .steps = TYD_STEPS(ONCE(1), {.opcode = 1999}));
    REFUSED(TYD_BAD_SIZE, "step 0: the handler", .steps = TYD_STEPS({.opcode = OP_NUMBER}));
    REFUSED(TYD_NOT_FOUND, "the work \"thrice\"", .steps = TYD_STEPS({.work = "thrice"}));
    static const tyd_timer_step many[TYD_STEPS_MAX + 1];
    REFUSED(TYD_INVALID, "over 256 steps", .steps = TYD_LIST(many));

    EXPECT(metric("timers_started"), 0);
    EXPECT(tyd_label_read(stage.runtime, 0, 1, &(tyd_label_figures){0}), TYD_NOT_FOUND);
    AS(stage.director) EXPECT(tyd_timer_cancel_group(ctx, 7), 0);
}

TestSuite(groups, .fini = close_stage);

Test(groups, cancelling_one_stops_its_repeat_and_no_other_group_or_actor) {
    OPEN_STAGE();
    AS(stage.director) {
        START(.every = TYD_SEC(1), .group = 1, .body = NUMBER(1));
        START(.after = TYD_SEC(9), .group = 1, .body = NUMBER(1));
        START(.every = TYD_SEC(1), .group = 2, .body = NUMBER(2));
    }
    AS(PUPPET(0)) START(.after = TYD_SEC(2), .group = 1, .body = NUMBER(3));
    advance_ms(1500);
    AS(stage.director) EXPECT(tyd_timer_cancel_group(ctx, 1), 2);
    stage.entries = 0;
    advance_ms(2000);
    EXPECT_JOURNAL({2000, OP_NOTE, 3}, {2000, OP_NOTE, 2}, {3000, OP_NOTE, 2});
}

Test(groups, pause_and_resume_together_and_keep_their_spacing) {
    OPEN_STAGE();
    AS(stage.director) {
        START(.after = TYD_MS(30), .group = 1);
        START(.every = TYD_MS(20), .count = 2, .group = 1);
        START(.after = TYD_MS(50), .body = NUMBER(1));
    }
    advance_ms(10);
    AS(stage.director) EXPECT(tyd_timer_pause_group(ctx, 1), 2);
    advance_ms(100);
    AS(stage.director) EXPECT(tyd_timer_resume_group(ctx, 1), 2);
    advance_ms(100);
    EXPECT_JOURNAL({50, OP_NOTE, 1}, AT(120), AT(130), AT(140));
}

Test(groups, end_with_their_actor_and_are_not_inherited_with_its_slot) {
    OPEN_STAGE();
    AS(PUPPET(0)) {
        START(.every = TYD_MS(1), .group = 1);
        OK(tyd_stop(ctx, tyd_self(ctx)));
    }
    AS(PUPPET(0)) EXPECT(tyd_timer_cancel_group(ctx, 1), 0);
    advance_ms(10);
    EXPECT(stage.entries + metric("timers"), 0);
}

TestSuite(counts, .fini = close_stage);

static void expect_label(size_t index, const char *text, int live, int started, int fired) {
    tyd_label_figures label;
    OK(tyd_label_read(stage.runtime, 0, index, &label));
    cr_assert_str_eq(label.module, "puppets");
    cr_assert_str_eq(label.label, text);
    EXPECT(label.timers, live);
    EXPECT(label.started, started);
    EXPECT(label.fired, fired);
}

Test(counts, timers_are_counted_by_label_and_further_labels_count_as_none) {
    OPEN_STAGE();
    AS(stage.director) {
        START(.every = TYD_MS(1), .label = "regen");
        START(.after = TYD_MS(1), .label = "regen");
        char text[24];
        for (int i = 0; i < 1025; i++) {
            snprintf(text, sizeof text, "label %d", i);
            START(.after = TYD_HOURS(1), .label = text);
        }
    }
    advance_ms(5);
    expect_label(0, "", 2, 2, 0);
    expect_label(1, "regen", 1, 2, 6);
    expect_label(1024, "label 1022", 1, 1, 0);
    EXPECT(metric("limit_labels"), 2);
}

static void expect_levels(const uint64_t expected[4]) {
    const wheel *clock = &stage.runtime->shared.shards[0]->timers->all.wheel;
    for (unsigned i = 0; i < 4; i++) {
        EXPECT(level_slot_time(clock, i), TYD_MS(1) << 8 * i);
        EXPECT(level_timer_count(clock, i), expected[i]);
    }
}

Test(counts, timers_are_counted_by_level_without_requests_deadlines) {
    OPEN_STAGE();
    AS(stage.director) {
        START(.after = TYD_MS(100));
        START(.after = TYD_SEC(10));
        START(.after = TYD_SEC(20));
        START(.after = TYD_HOURS(1));
        OK(tyd_timer_cancel(ctx, START(.after = TYD_HOURS(1))));
        START(.after = TYD_DAYS(1));
        OK(tyd_ask(
            ctx, &(tyd_ask_def){.to = stage.director, .opcode = OP_KEEP, .reply_opcode = OP_NOTE}));
    }
    expect_levels((uint64_t[]){1, 2, 1, 1});
    advance_ms(15000);
    expect_levels((uint64_t[]){0, 1, 1, 1});
}

Test(counts, lateness_is_counted_from_the_tick) {
    OPEN_STAGE();
    AS(stage.director) {
        START(.after = TYD_US(1500));
        START(.after = TYD_MS(10));
    }
    advance_ms(5);
    tyd_sim_stall(stage.sim, 0, TYD_MS(25));
    advance_ms(100);
    tyd_bucket buckets[TYD_BUCKETS_MAX];
    size_t count;
    OK(tyd_histogram_read(stage.runtime, 0, "timer_lateness", buckets, &count));
    EXPECT(count, 2);
    cr_assert(buckets[0].max == 0 && buckets[0].count == 1 && buckets[1].count == 1);
    cr_assert(buckets[1].max >= TYD_MS(20) && buckets[1].max <= TYD_MS(20) * 17 / 16);
}

/* Effects that a module registers. */
#include "game/world.h"

TestSuite(hooks, .fini = close_world);

#define SCRIPTED                                                \
    "name,duration_ms,period_ms,effect,amount,hooks,stack_by\n" \
    "a,2000,1000,script\nb,2000,1000,damage,1,script\nc,,,script,,,source\nwall,,,shield,10\n"

static int ends;

static void count_in_own_state(tyd_ctx *ctx, const tyd_buff *buff) {
    cr_assert_str_eq(tyd_setting_text(ctx, "motto"), "onward");
    int64_t *calls = tyd_state_of(ctx, tyd_self(ctx));
    say(ctx, 100 * ++*calls + buff->reason);
}

Test(hooks, each_runs_as_its_own_module_with_its_own_state_in_the_unit) {
    open_world(1, SCRIPTED);
    world.on_apply = world.on_tick = world.on_end = count_in_own_state;
    apply(UNIT(0), "b", NOBODY);
    advance_ms(5000);
    EXPECT_JOURNAL({0, SAID, 100}, {1000, SAID, 200}, {2000, SAID, 300},
                   {2000, SAID, 400 + TYD_REASON_EXPIRED});
    EXPECT(last_event(TYD_UNIT_DAMAGED)->hp, 98);
}

static void halve(tyd_ctx *ctx, const tyd_buff *buff, tyd_damage *damage) {
    if (damage->kind == 7) damage->amount /= 2;
}

Test(hooks, one_can_change_damage_before_the_shields_take_it) {
    open_world(1, SCRIPTED);
    world.on_damage = halve;
    tyd_actor unit = UNIT(0);
    apply(unit, "c", NOBODY);
    apply(unit, "wall", NOBODY);
    AS(stage.director) OK(tyd_unit_damage(ctx, unit, &(tyd_damage){.amount = 50, .kind = 7}));
    EXPECT(tyd_unit_hp(peek(unit)), 85);
}

static void count_end(tyd_ctx *ctx, const tyd_buff *buff) {
    EXPECT(buff->reason != TYD_REASON_NONE, true);
    ends++;
    OK(tyd_buff_remove(ctx, tyd_self(ctx), &(tyd_buff_filter){.id = buff->id}));
}

static void remove_itself(tyd_ctx *ctx, const tyd_buff *buff) {
    OK(tyd_buff_remove(ctx, tyd_self(ctx), &(tyd_buff_filter){.id = buff->id}));
}

static void remove_all(tyd_ctx *ctx, const tyd_buff *buff) {
    OK(tyd_buff_remove(ctx, tyd_self(ctx), &(tyd_buff_filter){0}));
}

static void stop_the_unit(tyd_ctx *ctx, const tyd_buff *buff) {
    OK(tyd_stop(ctx, tyd_self(ctx)));
}

static void kill_the_unit(tyd_ctx *ctx, const tyd_buff *buff) {
    OK(tyd_unit_damage(ctx, tyd_self(ctx), &(tyd_damage){.amount = 1000}));
}

Test(hooks, one_may_remove_its_buff_another_or_the_unit_and_each_ends_once) {
    tyd_buff_hook *const deeds[] = {remove_itself, remove_all, stop_the_unit, kill_the_unit};
    const int reasons[] = {TYD_REASON_REMOVED, TYD_REASON_REMOVED, TYD_REASON_UNIT_GONE,
                           TYD_REASON_DEATH};
    for (size_t i = 0; i < 8; i++, close_world()) {
        open_world(1, SCRIPTED);
        ends = 0;
        tyd_actor unit = UNIT(0);
        apply(unit, "a", NOBODY);
        world.on_end = count_end;
        world.on_tick = deeds[i % 4];
        if (i >= 4) world.on_apply = deeds[i % 4];
        apply(unit, "b", NOBODY);
        advance_ms(5000);
        EXPECT(ends, 2);
        EXPECT(count_events(TYD_BUFF_ENDED), 2);
        EXPECT(last_event(TYD_BUFF_ENDED)->reason, reasons[i % 4]);
    }
}

static void apply_many(tyd_ctx *ctx, const tyd_buff *buff) {
    for (uint64_t i = 1; i <= 100; i++)
        tyd_buff_apply(ctx, tyd_self(ctx), &(tyd_buff_def){"c", {i}, .stacks = 1});
}

Test(hooks, one_may_add_buffs_in_the_middle_of_a_tick) {
    open_world(1, SCRIPTED);
    tyd_actor unit = UNIT(0);
    world.on_tick = apply_many;
    apply(unit, "a", NOBODY);
    apply(unit, "b", NOBODY);
    advance_ms(5000);
    EXPECT(tyd_unit_stacks(peek(unit), "c"), 100);
    EXPECT(tyd_unit_hp(peek(unit)), 98);
}

static void apply_the_other(tyd_ctx *ctx, const tyd_buff *buff) {
    remove_itself(ctx, buff);
    tyd_buff_apply(ctx, tyd_self(ctx), &(tyd_buff_def){.name = buff->name[0] == 'a' ? "b" : "a"});
}

static void apply_the_other_if_allowed(tyd_ctx *ctx, const tyd_buff *buff) {
    tyd_status status = tyd_buff_remove(ctx, tyd_self(ctx), &(tyd_buff_filter){.id = buff->id});
    if (status == TYD_OK) apply_the_other(ctx, buff);
}

Test(hooks, two_buffs_that_trigger_each_other_are_stopped_at_the_stated_depth) {
    open_world(1, SCRIPTED);
    world.on_apply = apply_the_other_if_allowed;
    apply(UNIT(0), "a", NOBODY);
    EXPECT(count_events(TYD_BUFF_APPLIED), TYD_TRIGGER_DEPTH_MAX);
    expect_log("buffs keep triggering each other, and are stopped at a depth of 8");
}

static void reflect(tyd_ctx *ctx, const tyd_buff *buff, tyd_damage *damage) {
    tyd_unit_damage(ctx, damage->source, &(tyd_damage){.amount = 1, .source = tyd_self(ctx)});
}

Test(hooks, so_are_two_units_on_different_cores) {
    open_world(2, SCRIPTED);
    world.on_damage = reflect;
    tyd_actor near = UNIT(0), far = spawn_unit(PUPPET(1), (tyd_unit_def){0});
    apply(near, "c", NOBODY);
    apply(far, "c", NOBODY);
    AS(stage.director) OK(tyd_unit_damage(ctx, near, &(tyd_damage){.amount = 1, .source = far}));
    EXPECT(count_events(TYD_UNIT_DAMAGED), TYD_TRIGGER_DEPTH_MAX);
}

Test(hooks, and_so_are_many_that_each_set_off_all_the_others) {
    open_world(1, SCRIPTED);
    tyd_actor unit = UNIT(.hp = 1000000);
    for (uint64_t i = 1; i <= 50; i++) apply(unit, "c", (tyd_actor){i});
    world.on_damage = reflect;
    AS(stage.director) OK(tyd_unit_damage(ctx, unit, &(tyd_damage){.amount = 1, .source = unit}));
    EXPECT(count_events(TYD_UNIT_DAMAGED), 1001);
}

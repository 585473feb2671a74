/* What a scenario can't express: stalls, limits, costs, other cores and tables that change. */
#include "game/world.h"

TestSuite(buffs, .fini = close_world);

#define POISON                                                                                   \
    "name,duration_ms,period_ms,effect,amount,tags,ends_with_source\n"                           \
    "poison,12000,3000,damage,100\nbash,4000,,,,stun\ntrip,3000,,,,stun\ndrain,,,,,,yes\nrenew," \
    "12000,2000,heal,50\n"

Test(buffs, after_a_stall_every_tick_is_dealt_and_then_it_ends) {
    open_world(1, POISON);
    tyd_actor unit = UNIT(.hp = 1000);
    apply(unit, "poison", NOBODY);
    advance_ms(2000);
    tyd_sim_stall(stage.sim, 0, TYD_SEC(11));
    advance_ms(20000);
    EXPECT(count_events(TYD_BUFF_TICKED), 4);
    EXPECT(world.events[world.event_count - 1].event, TYD_BUFF_ENDED);
    EXPECT(last_event(TYD_BUFF_ENDED)->time, TYD_SEC(13));
    EXPECT(tyd_unit_hp(peek(unit)), 600);
}

Test(buffs, a_stall_does_not_change_who_survives) {
    open_world(1, POISON);
    tyd_actor unit = UNIT(.hp = 250);
    apply(unit, "poison", NOBODY);
    apply(unit, "renew", NOBODY);
    tyd_sim_stall(stage.sim, 0, TYD_SEC(13));
    advance_ms(20000);
    EXPECT(count_events(TYD_UNIT_DIED), 0);
    EXPECT(tyd_unit_hp(peek(unit)), 100);
}

Test(buffs, overlapping_stuns_tag_until_the_last_ends) {
    open_world(1, POISON);
    tyd_actor unit = UNIT(0);
    apply(unit, "bash", NOBODY);
    advance_ms(2000);
    apply(unit, "trip", NOBODY);
    advance_ms(2999);
    cr_assert(tyd_unit_has_tag(peek(unit), "STUN"));
    advance_ms(1);
    cr_assert(!tyd_unit_has_tag(peek(unit), "stun"));
}

Test(buffs, only_what_will_fall_due_has_a_timer) {
    open_world(1, POISON);
    tyd_actor unit = UNIT(.hp = 1000);
    apply(unit, "drain", NOBODY);
    EXPECT(metric("timers"), 0);
    apply(unit, "poison", NOBODY);
    apply(unit, "bash", NOBODY);
    EXPECT(metric("timers"), 2);
    advance_ms(12000);
    uint64_t steps = metric("steps");
    tyd_sim_advance(stage.sim, TYD_DAYS(1));
    EXPECT(metric("timers") + metric("steps"), steps);
}

Test(buffs, ticks_keep_their_times_as_others_come_and_go) {
    open_world(1, "name,duration_ms,period_ms,stack_by\nshort,150,,source\nbeat,2950,100\n");
    tyd_actor unit = UNIT(0);
    apply(unit, "short", NOBODY);
    apply(unit, "beat", NOBODY);
    for (uint64_t i = 1; i <= 400; i++, advance_ms(10))
        apply(unit, "short", (tyd_actor){i / 20 % 2 ? i : 1});
    int64_t ticks = 0;
    for (const tyd_unit_event *each = world.events; each < world.events + world.event_count;
         each++) {
        if (each->event == TYD_BUFF_TICKED) EXPECT(each->time, TYD_MS(100 * ++ticks));
        if (each->event == TYD_BUFF_ENDED && each->name[0] == 'b') EXPECT(each->time, TYD_MS(2950));
    }
    EXPECT(ticks, 29);
}

Test(buffs, orders_and_a_sources_end_cross_cores) {
    open_world(2, POISON);
    tyd_actor near = UNIT(0), first = spawn_unit(PUPPET(1), (tyd_unit_def){0}), second = UNIT(0);
    apply(first, "drain", near);
    apply(near, "drain", second);
    apply(near, "drain", first);
    AS(stage.director) OK(tyd_stop(ctx, second));
    EXPECT(count_events(TYD_BUFF_ENDED), 0);
    AS(stage.director) OK(tyd_unit_damage(ctx, first, &(tyd_damage){.amount = 500}));
    EXPECT(count_events(TYD_BUFF_ENDED), 2);
    EXPECT(last_event(TYD_BUFF_ENDED)->reason, TYD_REASON_SOURCE_GONE);
    EXPECT(metric("requests"), 0);
}

Test(buffs, live_ones_keep_their_row_when_the_table_changes_and_a_bad_table_changes_nothing) {
    open_world(2, POISON);
    tyd_actor old = UNIT(.hp = 1000), young = spawn_unit(PUPPET(1), (tyd_unit_def){.hp = 1000});
    apply(old, "poison", NOBODY);
    OK(load_table("buffs",
                  "name,duration_ms,period_ms,effect,amount\npoison,1000,1000,damage,7\n"));
    EXPECT(load_table("buffs", "name,amount\npoison,much\n"), TYD_INVALID);
    expect_log("buffs:2: column B (amount): found \"much\"");
    apply(young, "poison", NOBODY);
    advance_ms(1000);
    EXPECT(last_event(TYD_UNIT_DAMAGED)->hp, 993);
    advance_ms(20000);
    EXPECT(tyd_unit_hp(peek(old)), 600);
    AS(stage.director)
    EXPECT(tyd_buff_apply(ctx, old, &(tyd_buff_def){.name = "bash"}), TYD_NOT_FOUND);
    expect_log("the table of buffs has no \"bash\"");
}

Test(buffs, past_the_limit_one_more_is_resisted) {
    open_world(1, "name,stack_by,modifiers\nmark,source,marks+1\n");
    tyd_actor unit = UNIT(0);
    for (uint64_t i = 1; i <= TYD_BUFFS_MAX + 1; i++) apply(unit, "mark", (tyd_actor){i});
    EXPECT(last_event(TYD_BUFF_RESISTED)->reason, TYD_REASON_NO_ROOM);
    EXPECT(tyd_unit_stat(peek(unit), "marks"), TYD_FIXED(TYD_BUFFS_MAX));
    EXPECT(last_event(TYD_STAT_CHANGED)->amount, TYD_FIXED(TYD_BUFFS_MAX));
}

Test(buffs, bad_orders_and_definitions_are_refused) {
    open_world(1, POISON);
    tyd_actor unit = UNIT(0);
    AS(stage.director) {
        EXPECT(tyd_unit_damage(ctx, unit, &(tyd_damage){.amount = -1}), TYD_INVALID);
        EXPECT(tyd_unit_damage(ctx, unit, NULL), TYD_INVALID);
        EXPECT(tyd_unit_heal(ctx, unit, INT64_MAX, NOBODY), TYD_INVALID);
        EXPECT(tyd_unit_heal(ctx, stage.director, 1, NOBODY), TYD_UNKNOWN_OPCODE);
        EXPECT(tyd_unit_revive(ctx, NOBODY, 0), TYD_NOT_FOUND);
        EXPECT(tyd_unit_set_base(ctx, unit, "hp", 1), TYD_INVALID);
        EXPECT(tyd_unit_set_base(ctx, unit, NULL, 1), TYD_INVALID);
        EXPECT(tyd_buff_apply(ctx, unit, &(tyd_buff_def){.name = "bash", .duration = -1}),
               TYD_INVALID);
        EXPECT(tyd_buff_apply(ctx, unit, &(tyd_buff_def){0}), TYD_INVALID);
        EXPECT(tyd_unit_spawn(ctx, &(tyd_unit_def){.hp = -1}, NULL), TYD_INVALID);
        EXPECT(tyd_unit_spawn(ctx, &(tyd_unit_def){.stats = TYD_STATS({"", 1})}, NULL),
               TYD_INVALID);
        EXPECT(tyd_unit_of(ctx, stage.director) == NULL, true);
        OK(tyd_spawn(ctx, &(tyd_spawn_def){.type = TYD_UNIT_TYPE}, NULL));
    }
    expect_log("make a unit with tyd_unit_spawn");
    EXPECT(world.event_count, 0);
}

Test(buffs, without_the_game_module_nothing_is_found) {
    OPEN_STAGE();
    AS(stage.director) {
        EXPECT(tyd_unit_spawn(ctx, &(tyd_unit_def){0}, NULL), TYD_NOT_FOUND);
        EXPECT(tyd_unit_heal(ctx, stage.director, 1, NOBODY), TYD_NOT_FOUND);
        EXPECT(tyd_tables_load(ctx, NULL, 0), TYD_NOT_FOUND);
        EXPECT(tyd_table_count(tyd_table_get(ctx, "buffs")), 0);
    }
}

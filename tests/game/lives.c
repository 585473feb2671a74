/* What a unit keeps and loses as it is born, dies, respawns, passes and stops. */
#include "game/world.h"

TestSuite(lives, .fini = close_world, .timeout = 60);

static void hurt(tyd_actor unit, int64_t amount) {
    AS(stage.director) OK(tyd_unit_damage(ctx, unit, &(tyd_damage){.amount = amount}));
}

static void note_end(tyd_ctx *ctx, const tyd_buff *buff) {
    say(ctx,
        100 * buff->reason + (int64_t)tyd_unit_position(ctx, tyd_unit_of(ctx, tyd_self(ctx))).x);
}

Test(lives, a_buff_that_passes_to_another_core_says_so_and_sees_where_it_was) {
    open_world(2, "name,duration_ms,effect\nbomb,5000,script\n");
    world.on_end = note_end;
    tyd_actor far = ZONE(.core = 1), unit = UNIT(.zone = ZONE(.core = 0), .at = {7, 7});
    apply(unit, "bomb", NOBODY);
    AS(stage.director) OK(tyd_unit_pass(ctx, unit, far, (tyd_point){3, 3}, TYD_NO_BODY));
    advance_ms(6000);
    EXPECT_JOURNAL({0, SAID, 100 * TYD_REASON_PASSED + 7},
                   {5000, SAID, 100 * TYD_REASON_EXPIRED + 3});
}

Test(lives, a_stat_that_could_not_be_saved_is_refused) {
    open_world(1, "name\nx\n");
    tyd_actor unit = UNIT(.hp = 1);
    AS(stage.director) EXPECT(tyd_unit_set_base(ctx, unit, "\xb9\xa5\xbb\xf7", 5), TYD_INVALID);
}

Test(lives, born_buffs_fill_hp_and_are_never_doubled) {
    open_world(1, "name,modifiers,max_stacks,survives_death\nbulk,max_hp+100%,5,true\n");
    OK(load_table("monsters", "name,buffs,respawn_ms\nbear,bulk,100\n"));
    tyd_actor zone = ZONE(.core = 0), bear = UNIT(.zone = zone, .monster = "bear");
    EXPECT(tyd_unit_hp(peek(bear)), 200);
    hurt(bear, 200);
    advance_ms(100);
    hurt(bear, 30);
    char saved[1024];
    size_t size = 0;
    AS(stage.director) size = tyd_unit_save(ctx, tyd_unit_of(ctx, bear), saved, sizeof saved);
    tyd_actor copy = UNIT(.zone = zone, .monster = "bear", .saved = {saved, size});
    EXPECT(tyd_unit_stacks(peek(copy), "bulk"), 1);
    EXPECT(tyd_unit_hp(peek(copy)), 170);
}

Test(lives, a_respawn_follows_the_table_except_in_what_the_spawner_set) {
    open_world(1, "name\nx\n");
    OK(load_table("monsters", "name,respawn_ms\nwolf,100\n"));
    tyd_actor boss = UNIT(.zone = ZONE(.core = 0), .monster = "wolf", .hp = 5000);
    OK(load_table("monsters", "name,respawn_ms,hp,damage\nwolf,100,150,12\n"));
    hurt(boss, 5000);
    advance_ms(100);
    EXPECT(tyd_unit_hp(peek(boss)), 5000);
    EXPECT(tyd_unit_stat(peek(boss), "damage"), TYD_FIXED(12));
}

static void rise(tyd_ctx *ctx, const tyd_buff *buff) {
    OK(tyd_unit_revive(ctx, tyd_self(ctx), 0));
    OK(tyd_buff_apply(ctx, tyd_self(ctx), &(tyd_buff_def){.name = "ward"}));
}

Test(lives, what_a_reviving_hook_applies_outlasts_the_death) {
    open_world(1, "name,effect\nphoenix,script\nward,\nrage,\n");
    world.on_end = rise;
    tyd_actor unit = UNIT(.hp = 10);
    apply(unit, "phoenix", NOBODY);
    apply(unit, "ward", NOBODY);
    apply(unit, "rage", NOBODY);
    hurt(unit, 50);
    EXPECT(tyd_unit_stacks(peek(unit), "ward"), 1);
    EXPECT(tyd_unit_stacks(peek(unit), "rage"), 0);
}

Test(lives, a_buff_that_ends_with_a_caster_who_is_dead_never_begins) {
    open_world(1, "name,ends_with_source\nlink,true\n");
    tyd_actor caster = UNIT(.hp = 1), unit = UNIT(.hp = 1);
    hurt(caster, 1);
    apply(unit, "link", caster);
    EXPECT(last_event(TYD_BUFF_RESISTED)->reason, TYD_REASON_SOURCE_GONE);
    EXPECT(tyd_unit_stacks(peek(unit), "link"), 0);
}

Test(lives, an_amount_can_be_zero) {
    open_world(1, "name,effect,amount,tick_on_apply\nsting,damage,5,true\n");
    tyd_actor unit = UNIT(.hp = 10);
    AS(stage.director) OK(tyd_buff_apply(ctx, unit, &(tyd_buff_def){"sting", .amount = TYD_ZERO}));
    EXPECT((int64_t)count_events(TYD_BUFF_TICKED), 1);
    EXPECT(tyd_unit_hp(peek(unit)), 10);
}

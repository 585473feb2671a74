/* What monsters with rules leave behind: adds, timers and state. Their words are tried in e2e. */
#include <stdio.h>

#include "game/world.h"

TestSuite(bosses, .fini = close_world);

#define BUFFS                                                                      \
    "name,duration_ms,tags,modifiers,effect,amount,tick_on_apply\nstun,700,stun\n" \
    "enrage,,,damage+50%\nhide,,,armour+1\nwell,,,max_mana+100\ndoom,,,,damage,9999,yes\n"

static tyd_actor zone, hero, lich;

static void open_with(const char *rules) {
    open_world(1, BUFFS);
    OK(load_table(TYD_SKILLS_TABLE,
                  "name,for_players,range,radius,cast_ms,cooldown_ms,cost,damage\n"
                  "bolt,yes,9,,,60000,30,1\nnova,yes,9,4,800,300,,20\n"));
    char table[999];
    snprintf(table, sizeof table,
             "name,hp,damage,wander_radius,respawn_ms,buffs,pack,phases,rules\n"
             "lich,1000,0,0,2000,hide|well,,calm|furious,\"%s\"\n"
             "imp,10,0,0,100,,imps,,\"every 1 s, call an imp\"\n",
             rules);
    OK(load_table("monsters", table));
    zone = ZONE(.half_size = 100);
    hero = UNIT(.zone = zone, .hp = 1000000, .at = {2, 0});
    lich = UNIT(.zone = zone, .monster = "lich");
}

static void hurt(tyd_actor unit, int64_t amount) {
    AS(stage.director) OK(tyd_unit_damage(ctx, unit, &(tyd_damage){amount, .source = hero}));
}

static void put_hero(double x) {
    AS(stage.director) OK(tyd_unit_teleport(ctx, hero, (tyd_point){x, 0}));
}

static size_t count_monsters(void) {
    size_t count = 0;
    AS(stage.director)
    count = tyd_zone_units_near(ctx, zone, TYD_MONSTERS, (tyd_point){0}, 999, NULL, 0);
    return count;
}

static tyd_rule rule_of(tyd_actor monster, size_t index) {
    tyd_rule rule = {0};
    AS(stage.director) OK(tyd_monster_rule(ctx, tyd_unit_of(ctx, monster), index, &rule));
    return rule;
}

static void expect_fresh(void) {
    const tyd_unit *unit = peek(lich);
    cr_assert_str_eq(tyd_monster_phase(unit), "calm");
    cr_assert(tyd_unit_hp(unit) == 1000 && tyd_unit_stat(unit, "mana") == TYD_FIXED(100));
    cr_assert(tyd_unit_stacks(unit, "hide") == 1 && tyd_unit_stacks(unit, "enrage") == 0);
    EXPECT(tyd_unit_cast(unit, &(tyd_cast){0}), TYD_NOT_FOUND);
    AS(stage.director) EXPECT(tyd_unit_cooldown(ctx, unit, 0, &(tyd_cooldown){0}), TYD_NOT_FOUND);
    EXPECT(count_monsters() + rule_of(lich, 1).times, 1);
}

enum { GIVE_UP, RESPAWN, REVIVE, ENDINGS };

Test(bosses, a_reset_a_respawn_or_a_revival_puts_everything_back) {
    open_with("use bolt | below 30% hp, enter furious, gain enrage, lose hide and call two imps | "
              "in furious, use nova");
    for (int turn = 0; turn < 2 * ENDINGS; turn++) {
        expect_fresh();
        put_hero(2);
        hurt(lich, 750);
        advance_ms(500);
        cr_assert_str_eq(tyd_monster_phase(peek(lich)), "furious");
        cr_assert(count_monsters() == 3 && tyd_unit_stat(peek(lich), "mana") == TYD_FIXED(70));
        cr_assert(!tyd_unit_stacks(peek(lich), "hide") && tyd_unit_stacks(peek(lich), "enrage"));
        OK(tyd_unit_cast(peek(lich), &(tyd_cast){0}));
        if (turn % ENDINGS != GIVE_UP) {
            hurt(lich, 250);
            EXPECT(count_monsters(), 1);
        }
        put_hero(90);
        if (turn % ENDINGS == REVIVE) AS(stage.director) OK(tyd_unit_revive(ctx, lich, 0));
        advance_ms(2000);
    }
    advance_ms(9000);
    EXPECT(metric("timers"), 0);
}

Test(bosses, a_fight_that_ends_while_it_is_stunned_is_reset_too) {
    open_with("use bolt | below 30% hp, enter furious and call two imps");
    apply(lich, "stun", NOBODY);
    hurt(lich, 750);
    EXPECT(count_monsters(), 3);
    put_hero(90);
    advance_ms(1000);
    expect_fresh();
}

Test(bosses, adds_are_bounded_call_none_and_never_respawn) {
    open_with("every 100 ms, call 5 imps | in furious, enter furious");
    hurt(lich, 1);
    advance_ms(5000);
    EXPECT(count_monsters(), 1 + TYD_ADDS_MAX);
    tyd_actor add = last_event(TYD_MONSTER_CALLED)->other;
    EXPECT(tyd_monster_master(peek(add)).bits, lich.bits);
    EXPECT(tyd_monster_target(peek(add)).bits, hero.bits);
    cr_assert_str_eq(rule_of(add, 0).why_not, "it is an add, and adds call none");
    for (int i = 0; i < 40; i++, advance_ms(100)) hurt(last_event(TYD_MONSTER_CALLED)->other, 10);
    EXPECT(count_monsters(), 1 + TYD_ADDS_MAX);
    EXPECT(count_events(TYD_MONSTER_CALLED), TYD_ADDS_MAX + 40);
    EXPECT(count_events(TYD_UNIT_REVIVED), 0);
    AS(stage.director) OK(tyd_stop(ctx, lich));
    EXPECT(count_monsters(), 0);
}

Test(bosses, a_dead_add_lies_for_a_while_and_is_not_waited_for) {
    open_with("at the start, call an imp | no adds, enter furious");
    hurt(lich, 1);
    advance_ms(1230);
    cr_assert_str_eq(rule_of(lich, 1).why_not, "1 of its adds is alive");
    hurt(last_event(TYD_MONSTER_CALLED)->other, 10);
    cr_assert_str_eq(tyd_monster_phase(peek(lich)), "furious");
    advance_ms(2999);
    EXPECT(count_monsters(), 2);
    advance_ms(1);
    EXPECT(count_monsters(), 1);
}

Test(bosses, adds_that_have_yet_to_start_go_with_a_master_that_dies_at_once) {
    open_with("at the start, call two imps, gain doom and enter furious");
    hurt(lich, 1);
    cr_assert(tyd_unit_hp(peek(lich)) == 0 && count_monsters() == 1);
    cr_assert_str_eq(tyd_monster_phase(peek(lich)), "calm");
}

Test(bosses, adds_go_quietly_when_the_last_foe_logs_out) {
    open_with("at the start, call three imps and enter furious");
    hurt(lich, 1);
    advance_ms(500);
    AS(stage.director) OK(tyd_stop(ctx, hero));
    EXPECT(count_monsters(), 1);
    EXPECT(metric("undelivered_stopped"), 0);
}

Test(bosses, phases_that_lead_to_each_other_take_their_time) {
    open_with("in calm, enter furious | in furious, enter calm");
    hurt(lich, 1);
    advance_ms(950);
    EXPECT(count_events(TYD_MONSTER_RULE), 20);
}

Test(bosses, it_keeps_its_rules_until_it_respawns) {
    open_with("every 1 s, call an imp, up to 1 | use bolt | in furious, enter furious");
    hurt(lich, 1);
    OK(load_table("monsters", "name,respawn_ms\nlich,10\n"));
    OK(load_table(TYD_SKILLS_TABLE, "name\nother\n"));
    advance_ms(1000);
    cr_assert_str_eq(rule_of(lich, 1).why_not, "the table of skills no longer has bolt");
    hurt(lich, 999);
    advance_ms(2000);
    cr_assert(tyd_unit_hp(peek(lich)) == 100 && !tyd_monster_phase(peek(lich)));
    expect_log("\"lich\" can't call \"imp\"");
}

Test(bosses, a_table_that_drops_what_a_rule_names_is_refused) {
    open_with("use bolt | below 5% hp, enter furious");
    EXPECT(load_table(TYD_SKILLS_TABLE, "name\nother\n"), TYD_INVALID);
    expect_log("\"bolt\" is not in the table \"unit_skills\"");
}

enum { SIDE = 4, NEAR_MAX = 99 };

static void do_anything(tyd_ctx *ctx, tyd_actor *player) {
    tyd_point at = {(double)tyd_random(ctx, 30) - 15, (double)tyd_random(ctx, 30) - 15};
    tyd_actor near[NEAR_MAX] = {0};
    size_t count = tyd_zone_units_near(ctx, zone, TYD_MONSTERS, at, 99, near, NEAR_MAX);
    cr_assert(count <= SIDE * (1 + TYD_ADDS_MAX));
    tyd_actor monster = near[tyd_random(ctx, count)],
              either = tyd_random(ctx, 2) ? *player : monster;
    switch (tyd_random(ctx, 9)) {
    case 0: tyd_unit_teleport(ctx, either, at); break;
    case 1: tyd_unit_walk(ctx, *player, at); break;
    case 2: tyd_unit_damage(ctx, either, &(tyd_damage){400, .source = *player}); break;
    case 3: tyd_skill_interrupt(ctx, either, *player); break;
    case 4: tyd_buff_apply(ctx, either, &(tyd_buff_def){.name = "stun"}); break;
    case 5: tyd_unit_revive(ctx, either, 0); break;
    case 6:
        tyd_stop(ctx, *player);
        OK(tyd_unit_spawn(
            ctx,
            &(tyd_unit_def){.zone = zone, .at = at, .hp = 900, .stats = TYD_STATS({"speed", 5000})},
            player));
        break;
    default: tyd_skill_use(ctx, *player, &(tyd_skill_def){"nova", .target = monster});
    }
}

Test(bosses, after_any_brawl_no_add_cast_or_timer_is_left) {
    open_with("use nova on a random foe | below 70% hp, enter furious and call three imps | "
              "in furious, every 1 to 2 s, call an imp and forget threat | "
              "in furious, after 3 s, dismiss adds and enter calm");
    tyd_actor players[SIDE] = {hero};
    for (int i = 1; i < SIDE; i++) UNIT(.zone = zone, .monster = "lich", .at = {3 * i, 0});
    for (int turn = 0; turn < 2000; turn++, advance_ms(turn % 7 * 20)) {
        AS(stage.director) {
            for (int i = 0; i < 2; i++) do_anything(ctx, &players[tyd_random(ctx, SIDE)]);
        }
    }
    cr_assert(count_events(TYD_MONSTER_CALLED) > 50 && count_events(TYD_SKILL_INTERRUPTED) > 50);
    AS(stage.director) {
        for (size_t i = 0; i < SIDE; i++) tyd_stop(ctx, players[i]);
    }
    advance_ms(40000);
    EXPECT(count_monsters(), SIDE);
    EXPECT(metric("timers") + metric("handler_errors"), 0);
    cr_assert_str_eq(tyd_monster_phase(peek(lich)), "calm");
}

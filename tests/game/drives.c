/* What monsters cost under each drive. */
#include <stdio.h>

#include "game/world.h"

TestSuite(drives, .fini = close_world);

static const char *const drives[] = {"managed", "self", "event", "hybrid"};

static tyd_actor open_with(const char *drive, const char *brain, int wander_radius) {
    open_world(1, "name,duration_ms,tags\nstun,700,stun\nroot,900,root\n");
    char table[200];
    snprintf(table, sizeof table, "name,drive,brain,wander_radius,respawn_ms\nwolf,%s,%s,%d,3000\n",
             drive, brain, wander_radius);
    OK(load_table("monsters", table));
    return ZONE(.half_size = 100);
}

Test(drives, with_fifty_players_near_it_still_thinks_once_a_period) {
    for (size_t d = 0; d < 4; d++, close_world()) {
        tyd_actor zone = open_with(drives[d], "counter", 0), players[50];
        UNIT(.zone = zone, .monster = "wolf");
        for (size_t i = 0; i < 50; i++) players[i] = UNIT(.zone = zone, .at = {1, 1}, .sight = 9);
        advance_ms(5000);
        world.thoughts = 0;
        for (int turn = 0; turn < 100; turn++, advance_ms(100)) {
            AS(stage.director) {
                for (size_t i = 0; i < 50; i++)
                    OK(tyd_unit_teleport(ctx, players[i], (tyd_point){turn % 3, 1}));
            }
        }
        EXPECT(world.thoughts, d < 2 ? 20 : 0);
    }
}

Test(drives, a_manager_spreads_its_thoughts_and_sends_nothing_while_nothing_changes) {
    tyd_actor zone = open_with("managed", "counter", 0);
    for (int i = 0; i < 100; i++) UNIT(.zone = zone, .monster = "wolf");
    UNIT(.zone = zone);
    uint64_t messages = metric("messages");
    for (size_t batch = 1; batch <= 20; batch++) {
        advance_ms(50);
        EXPECT(world.thoughts, 10 * batch);
    }
    EXPECT(metric("messages") - messages, 20);
}

static void expect_silence(void) {
    uint64_t steps = metric("steps");
    tyd_sim_advance(stage.sim, TYD_DAYS(1));
    EXPECT(metric("timers") + metric("steps"), steps);
}

Test(drives, the_sleeping_and_the_dead_have_no_timer_and_wake_no_core) {
    for (size_t d = 0; d < 4; d++, close_world()) {
        tyd_actor zone = open_with(drives[d], "melee", 3),
                  wolf = UNIT(.zone = zone, .monster = "wolf");
        expect_silence();
        tyd_actor player = UNIT(.zone = zone, .at = {15, 0}, .sight = 20);
        cr_assert(tyd_monster_is_awake(peek(wolf)));
        advance_ms(10000);
        AS(stage.director) OK(tyd_unit_teleport(ctx, player, (tyd_point){90, 0}));
        advance_ms(6000);
        cr_assert_str_eq(tyd_monster_state(peek(wolf)), "idle");
        expect_silence();

        OK(load_table("monsters", "name,hp\nwolf,7\n"));
        AS(stage.director) OK(tyd_unit_damage(ctx, wolf, &(tyd_damage){.amount = 100}));
        advance_ms(3000);
        EXPECT(tyd_unit_hp(peek(wolf)), 7);
        AS(stage.director) OK(tyd_unit_teleport(ctx, player, (tyd_point){1, 0}));
        AS(stage.director)
        OK(tyd_unit_damage(ctx, wolf, &(tyd_damage){.amount = 100, .source = player}));
        advance_ms(1000);
        expect_silence();
    }
}

enum { SIDE = 8 };

static void do_anything(tyd_ctx *ctx, tyd_actor zone, tyd_actor *player, tyd_actor *wolf) {
    tyd_point at = {(double)tyd_random(ctx, 20) - 10, (double)tyd_random(ctx, 20) - 10};
    tyd_actor *either = tyd_random(ctx, 2) ? player : wolf;
    switch (tyd_random(ctx, 9)) {
    case 0: tyd_unit_teleport(ctx, *either, at); break;
    case 1: tyd_unit_walk(ctx, *player, at); break;
    case 2: tyd_unit_damage(ctx, *either, &(tyd_damage){.amount = 45, .source = *player}); break;
    case 3: tyd_unit_heal(ctx, *player, 30, *player); break;
    case 4: tyd_monster_taunt(ctx, *wolf, *player, TYD_SEC(1)); break;
    case 5:
        tyd_buff_apply(ctx, *either, &(tyd_buff_def){.name = tyd_random(ctx, 2) ? "stun" : "root"});
        break;
    case 6: tyd_unit_revive(ctx, *either, 0); break;
    case 7:
        tyd_monster_add_threat(ctx, *wolf, *player,
                               TYD_FIXED(80) - (tyd_fixed)tyd_random(ctx, 120000));
        break;
    default:
        tyd_stop(ctx, *either);
        tyd_unit_def def = {.zone = zone,
                            .at = at,
                            .sight = 9,
                            .monster = either == wolf ? "wolf" : NULL,
                            .stats = TYD_STATS({"speed", 5000})};
        OK(tyd_unit_spawn(ctx, &def, either));
    }
}

Test(drives, after_any_brawl_the_monsters_end_up_asleep) {
    for (size_t d = 0; d < 4; d++, close_world()) {
        tyd_actor zone = open_with(drives[d], "melee", 3), players[SIDE] = {0}, wolves[SIDE] = {0};
        for (int turn = 0; turn < 2000; turn++, advance_ms(turn % 7 * 20)) {
            AS(stage.director) {
                for (int i = 0; i < 3; i++)
                    do_anything(ctx, zone, &players[tyd_random(ctx, SIDE)],
                                &wolves[tyd_random(ctx, SIDE)]);
            }
        }
        cr_assert(count_events(TYD_MONSTER_HIT) > 50 && count_events(TYD_UNIT_DIED) > 10);
        AS(stage.director) {
            for (size_t i = 0; i < SIDE; i++) tyd_stop(ctx, players[i]);
        }
        advance_ms(40000);
        for (size_t i = 0; i < SIDE; i++) {
            cr_assert(!tyd_monster_is_awake(peek(wolves[i])));
            cr_assert_str_eq(tyd_monster_state(peek(wolves[i])), "idle");
        }
        expect_silence();
        EXPECT(metric("handler_errors"), 0);
    }
}

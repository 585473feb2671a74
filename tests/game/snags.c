/* Whatever gets in a unit's way, it is not left stuck. */
#include <stdio.h>

#include "game/world.h"

TestSuite(snags, .fini = close_world, .timeout = 60);

static const char *const drives[] = {"managed", "self", "event", "hybrid"};

#define UNDER_EACH_DRIVE for (size_t drive = 0; drive < 4; close_world(), drive++)

static tyd_actor open_with_wolf(size_t drive, const char *columns, const char *cells,
                                tyd_zone_def zone, tyd_point at) {
    open_world(1, "name,tags\nstun,stun\n");
    char table[200];
    snprintf(table, sizeof table, "name,drive,%s\nwolf,%s,%s\n", columns, drives[drive], cells);
    OK(load_table("monsters", table));
    zone.name = "den";
    return UNIT(.zone = spawn_zone(zone), .monster = "wolf", .at = at);
}

static tyd_actor den(void) {
    return tyd_runtime_find(stage.runtime, "den");
}

static void teleport(tyd_actor unit, double x) {
    AS(stage.director) OK(tyd_unit_teleport(ctx, unit, (tyd_point){x, 0}));
}

Test(snags, a_monster_with_a_full_mailbox_still_wakes) {
    UNDER_EACH_DRIVE {
        tyd_actor wolf =
            open_with_wolf(drive, "sight_threat", "50", (tyd_zone_def){0}, (tyd_point){0, 0});
        tyd_actor player = UNIT(.zone = den(), .at = {100, 0});
        AS(stage.director) {
            OK(tyd_unit_teleport(ctx, player, (tyd_point){1, 0}));
            while (tyd_unit_heal(ctx, wolf, 1, NOBODY) == TYD_OK) continue;
        }
        advance_ms(1000);
        EXPECT((int64_t)count_events(TYD_MONSTER_HIT), 1);
    }
}

Test(snags, a_player_who_steps_out_of_range_and_back_is_noticed_again) {
    UNDER_EACH_DRIVE {
        open_with_wolf(drive, "sight_range,sight_threat,wander_radius", "20,50,0",
                       (tyd_zone_def){0}, (tyd_point){0, 0});
        tyd_actor player = UNIT(.zone = den(), .at = {9.9, 0});
        teleport(player, 11);
        teleport(player, 1);
        advance_ms(1000);
        EXPECT((int64_t)count_events(TYD_MONSTER_HIT), 1);
    }
}

Test(snags, a_wanderer_with_no_path_tries_another) {
    UNDER_EACH_DRIVE {
        open_with_wolf(drive, "wander_radius", "3", (tyd_zone_def){.pathfinder = "gap"},
                       (tyd_point){50, 0});
        UNIT(.zone = den(), .at = {49, 0});
        advance_ms(600000);
        cr_assert(last_event(TYD_MONSTER_STATE)->time > TYD_SEC(590), "%s", drives[drive]);
    }
}

Test(snags, a_monster_that_is_stunned_on_its_way_home_is_put_there) {
    UNDER_EACH_DRIVE {
        tyd_actor wolf = open_with_wolf(drive, "sight_threat,wander_radius", "50,0",
                                        (tyd_zone_def){0}, (tyd_point){0, 0});
        tyd_actor player = UNIT(.zone = den(), .at = {7, 0});
        advance_ms(2000);
        teleport(player, 500);
        advance_ms(300);
        cr_assert_str_eq(tyd_monster_state(peek(wolf)), "return");
        apply(wolf, "stun", NOBODY);
        advance_ms(40000);
        cr_assert_str_eq(tyd_monster_state(peek(wolf)), "idle");
        cr_assert(!tyd_monster_is_awake(peek(wolf)));
    }
}

Test(snags, a_stun_that_gets_no_timer_does_not_hold) {
    open_world_within(&(tyd_limits){.timers = 1}, 1,
                      "name,duration_ms,tags\nstun,1000,stun\nfiller,500,\n");
    tyd_actor unit = UNIT(.zone = ZONE(.core = 0), .stats = TYD_STATS({"speed", TYD_FIXED(5)}));
    apply(UNIT(.hp = 1), "filler", NOBODY);
    apply(unit, "stun", NOBODY);
    EXPECT(last_event(TYD_BUFF_RESISTED)->reason, TYD_REASON_NO_ROOM);
    advance_ms(500);
    AS(stage.director) OK(tyd_unit_walk(ctx, unit, (tyd_point){10, 0}));
    advance_ms(2000);
    AS(stage.director) cr_assert_eq(tyd_unit_position(ctx, tyd_unit_of(ctx, unit)).x, 10);
}

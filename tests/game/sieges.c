/* Monsters and obstacles: they go round, give up, and can't be harmed for free. */
#include <stdio.h>

#include "game/ground.h"

TestSuite(sieges, .fini = close_ground, .timeout = 60);

static const char *const drives[] = {"managed", "self", "event", "hybrid"};

#define UNDER_EACH_DRIVE for (size_t drive = 0; drive < 4; close_world(), drive++)

static tyd_actor wolf, hero;

static void open_siege(size_t drive, double range, tyd_zone_def def, tyd_point den, tyd_point at) {
    open_world(1, "name\nmark\n");
    char table[200];
    snprintf(table, sizeof table,
             "name,drive,hp,attack_range,sight_threat,wander_radius,leash_range\n"
             "wolf,%s,100,%g,50,0,20\n",
             drives[drive], range);
    OK(load_table("monsters", table));
    def.place = TYD_ON_CORE;
    tyd_actor zone = spawn_zone(def);
    wolf = UNIT(.zone = zone, .monster = "wolf", .at = den);
    hero = WALKER(.zone = zone, .at = at, .hp = 100000);
}

static void shoot(void) {
    AS(stage.director) OK(tyd_unit_damage(ctx, wolf, &(tyd_damage){10, .source = hero}));
}

static void put_hero(double x, double y) {
    AS(stage.director) OK(tyd_unit_teleport(ctx, hero, (tyd_point){x, y}));
}

static void expect_at_rest(tyd_point den) {
    cr_assert_str_eq(tyd_monster_state(peek(wolf)), "idle");
    EXPECT_AT(position_of(wolf), den.x, den.y);
    EXPECT(tyd_unit_hp(peek(wolf)), 100);
    world.event_count = 0;
    shoot();
    advance_ms(10000);
    EXPECT(count_events(TYD_UNIT_DAMAGED) + count_events(TYD_MONSTER_STATE), 0);
}

Test(sieges, one_in_range_behind_a_wall_walks_round_it) {
    for (int range = 2; range <= 8; range += 6) {
        UNDER_EACH_DRIVE {
            open_siege(drive, range, (tyd_zone_def){.walls = TYD_WALLS({0, -4, 0.2, 4})},
                       (tyd_point){0.8, 0}, (tyd_point){-0.8, 0});
            advance_ms(1000);
            EXPECT(count_events(TYD_MONSTER_TARGET), 0);
            shoot();
            advance_ms(6000);
            HOLDS(count_events(TYD_MONSTER_HIT) > 0 && position_of(wolf).x < 0);
            for (const tyd_unit_event *each = world.events; each < world.events + world.event_count;
                 each++)
                HOLDS(each->event != TYD_MONSTER_HIT || each->position.x < 0);
        }
    }
}

Test(sieges, it_follows_one_who_runs_round_a_pillar) {
    UNDER_EACH_DRIVE {
        open_siege(drive, 2, (tyd_zone_def){.walls = TYD_WALLS({0, -2, 4, 2})}, (tyd_point){-5, 0},
                   (tyd_point){-1, 0});
        advance_ms(200);
        walk_to_the_end(hero, (tyd_point){4.5, 0}, NULL);
        world.event_count = 0;
        advance_ms(5000);
        HOLDS(count_events(TYD_MONSTER_HIT) > 1 && position_of(wolf).x > 4);
    }
}

Test(sieges, it_goes_home_from_one_who_is_sealed_off) {
    UNDER_EACH_DRIVE {
        open_siege(drive, 2, (tyd_zone_def){.half_size = 50, .walls = TYD_WALLS({0, -50, 0.2, 50})},
                   (tyd_point){6, 0}, (tyd_point){1, 0});
        shoot();
        advance_ms(2000);
        put_hero(-0.5, 0);
        world.event_count = 0;
        shoot();
        advance_ms(6000);
        EXPECT(count_events(TYD_MONSTER_HIT) + count_events(TYD_UNIT_DAMAGED), 0);
        expect_at_rest((tyd_point){6, 0});
    }
}

Test(sieges, it_turns_to_another_foe_that_it_can_reach) {
    UNDER_EACH_DRIVE {
        open_siege(drive, 2, (tyd_zone_def){.half_size = 50, .walls = TYD_WALLS({0, -50, 0.2, 50})},
                   (tyd_point){4, 0}, (tyd_point){1, 0});
        tyd_actor friend = UNIT(.zone = tyd_unit_zone(peek(hero)), .at = {7, 0}, .hp = 100000);
        shoot();
        put_hero(-1, 0);
        advance_ms(5000);
        EXPECT(last_event(TYD_MONSTER_HIT)->other.bits, friend.bits);
        EXPECT(tyd_unit_hp(peek(wolf)), 90);
    }
}

Test(sieges, a_way_round_that_leaves_its_leash_is_no_way) {
    UNDER_EACH_DRIVE {
        open_siege(drive, 2, (tyd_zone_def){.walls = TYD_WALLS({0, -40, 0.2, 40})},
                   (tyd_point){3, 0}, (tyd_point){-3, 0});
        shoot();
        for (int i = 0; i < 16; i++) {
            advance_ms(500);
            shoot();
        }
        EXPECT(count_events(TYD_UNIT_DAMAGED), 1);
        expect_at_rest((tyd_point){3, 0});
    }
}

Test(sieges, an_archer_shoots_over_water_that_a_wolf_gives_up_at) {
    const char *moat =
        put_file("moat.tmj",
                 "{\"orientation\": \"orthogonal\", \"width\": 20, \"height\": 3, \"tilewidth\": "
                 "1, \"tileheight\": 1, \"layers\": [{\"name\": \"Walls\", \"objects\": [{\"x\": "
                 "8, \"y\": 0, \"width\": 4, \"height\": 3, \"properties\": [{\"name\": "
                 "\"see_through\", \"value\": true}]}]}]}");
    UNDER_EACH_DRIVE {
        open_siege(drive, 6, (tyd_zone_def){.level = moat}, (tyd_point){16, 1}, (tyd_point){7, 1});
        shoot();
        advance_ms(5000);
        HOLDS(count_events(TYD_MONSTER_HIT) > 1 && count_events(TYD_SIGHT_ENTERED) == 1);
        put_hero(5, 1);
        advance_ms(6000);
        expect_at_rest((tyd_point){16, 1});
    }
}

/* It has no way past x = 50. */
Test(sieges, a_game_s_own_pathfinder_counts_too) {
    UNDER_EACH_DRIVE {
        open_siege(drive, 2, (tyd_zone_def){.pathfinder = "gap"}, (tyd_point){45, 0},
                   (tyd_point){50, 0});
        advance_ms(3000);
        put_hero(50.1, 0);
        world.event_count = 0;
        advance_ms(6000);
        EXPECT(count_events(TYD_MONSTER_HIT), 0);
        expect_at_rest((tyd_point){45, 0});
    }
}

Test(sieges, it_wanders_and_comes_home_on_its_own_side) {
    open_world(1, "name\nmark\n");
    OK(load_table("monsters", "name,wander_radius,respawn_ms\nwolf,6,100\n"));
    tyd_actor zone = ZONE(.walls = TYD_WALLS({0, -30, 2, 30}));
    wolf = UNIT(.zone = zone, .monster = "wolf", .at = {1.8, 0});
    UNIT(.zone = zone, .at = {30, 0}, .sight = 50);
    advance_ms(120000);
    HOLDS(count_events(TYD_UNIT_MOVED) > 20);
    for (size_t i = 0; i < world.event_count; i++) HOLDS(world.events[i].position.x > 2);
    AS(stage.director) OK(tyd_unit_damage(ctx, wolf, &(tyd_damage){.amount = 1000}));
    advance_ms(101);
    EXPECT_AT(position_of(wolf), 2.5, 0);
}

/* A map of 20 by 60, with an obstacle from x = 10 to 11 that leaves a gap at the bottom. */
static const char *put_divided_map(bool is_see_through) {
    return put_file(
        "divided.tmj",
        "{\"orientation\": \"orthogonal\", \"width\": 20, \"height\": 60, \"tilewidth\": "
        "1, \"tileheight\": 1, \"layers\": [{\"name\": \"Walls\", \"objects\": [{\"x\": "
        "10, \"y\": 0, \"width\": 1, \"height\": 58, \"properties\": [{\"name\": "
        "\"see_through\", \"value\": %s}]}]}]}",
        is_see_through ? "true" : "false");
}

Test(sieges, no_blast_goes_round_a_wall_by_the_outside_of_the_map) {
    open_siege(0, 2, (tyd_zone_def){.level = put_divided_map(false)}, (tyd_point){12, 0.5},
               (tyd_point){9, 0.5});
    OK(load_table(TYD_SKILLS_TABLE,
                  "name,for_players,range,radius,area,damage\nrain,yes,9,4,ground,7\n"));
    AS(stage.director) OK(tyd_skill_use(ctx, hero, &(tyd_skill_def){"rain", .at = {10.5, -2}}));
    EXPECT(tyd_unit_hp(peek(wolf)), 100);
    EXPECT(last_event(TYD_SKILL_REFUSED)->reason, TYD_SKILL_NO_LINE);
}

Test(sieges, it_does_not_wander_to_the_far_bank) {
    open_world(1, "name\nmark\n");
    OK(load_table("monsters", "name,wander_radius\nwolf,6\n"));
    tyd_actor zone = ZONE(.level = put_divided_map(true));
    wolf = UNIT(.zone = zone, .monster = "wolf", .at = {12, 8});
    UNIT(.zone = zone, .at = {19, 40}, .sight = 90);
    advance_ms(120000);
    HOLDS(count_events(TYD_UNIT_MOVED) > 20);
    for (size_t i = 0; i < world.event_count; i++) {
        if (world.events[i].unit.bits == wolf.bits)
            HOLDS(tyd_distance(world.events[i].position, (tyd_point){12, 8}) < 6.01);
    }
}

Test(sieges, adds_come_on_their_master_s_bank) {
    open_world(1, "name\nmark\n");
    OK(load_table("monsters",
                  "name,wander_radius,rules\nlich,0,\"at the start, call 8 imps\"\nimp,0,\n"));
    tyd_actor zone = ZONE(.level = put_divided_map(true));
    wolf = UNIT(.zone = zone, .monster = "lich", .at = {11.5, 8});
    hero = UNIT(.zone = zone, .at = {12.5, 8}, .hp = 100000);
    shoot();
    advance_ms(500);
    EXPECT(count_events(TYD_MONSTER_CALLED), 8);
    for (size_t i = 0; i < world.event_count; i++) {
        if (world.events[i].event == TYD_MONSTER_CALLED)
            HOLDS(position_of(world.events[i].other).x > 11);
    }
}

/* Movement, sight, searches and passages. */
#include <math.h>

#include "game/world.h"

TestSuite(zones, .fini = close_world);

#define BUFFS                                                                                  \
    "name,duration_ms,period_ms,effect,amount,offline,modifiers\npoison,12000,3000,damage,10," \
    "drop\nhaste,,,,,,speed*2\n"
#define SPEED(n) .stats = TYD_STATS({"speed", TYD_FIXED(n)})

static void expect_at(tyd_actor unit, double x, double y) {
    tyd_point at = {0};
    AS(stage.director) at = tyd_unit_position(ctx, tyd_unit_of(ctx, unit));
    cr_assert(tyd_distance(at, (tyd_point){x, y}) < 1e-6, "at %g, %g, and not %g, %g", at.x, at.y,
              x, y);
}

Test(zones, a_unit_walks_at_its_speed_follows_changes_to_it_and_then_has_no_timer) {
    open_world(1, BUFFS);
    tyd_actor unit = UNIT(.zone = ZONE(), SPEED(5));
    AS(stage.director) OK(tyd_unit_walk(ctx, unit, (tyd_point){30, 40}));
    advance_ms(1050);
    expect_at(unit, 3.15, 4.2);
    apply(unit, "haste", NOBODY);
    advance_ms(1000);
    expect_at(unit, 9.15, 12.2);
    advance_ms(10000);
    expect_at(unit, 30, 40);
    EXPECT(last_event(TYD_UNIT_MOVED)->time, TYD_MS(5525));
    EXPECT(metric("timers"), 0);
    AS(stage.director) OK(tyd_unit_walk(ctx, unit, (tyd_point){0, 40}));
    advance_ms(250);
    AS(stage.director) OK(tyd_unit_halt(ctx, unit));
    advance_ms(1000);
    expect_at(unit, 27.5, 40);
}

Test(zones, a_walk_with_no_speed_is_logged) {
    open_world(1, BUFFS);
    tyd_actor unit = UNIT(.zone = ZONE());
    AS(stage.director) OK(tyd_unit_walk(ctx, unit, (tyd_point){3, 4}));
    expect_log("it has no stat \"speed\"");
}

Test(zones, a_pathfinder_gives_the_legs) {
    open_world(1, BUFFS);
    tyd_actor unit = UNIT(.zone = ZONE(.pathfinder = "gap", .map = 4), .at = {-3, 0}, SPEED(5));
    AS(stage.director) OK(tyd_unit_walk(ctx, unit, (tyd_point){3, 0}));
    advance_ms(1000);
    expect_at(unit, 0, 4);
    advance_ms(1000);
    expect_at(unit, 3, 0);
    AS(stage.director) OK(tyd_unit_walk(ctx, unit, (tyd_point){60, 0}));
    advance_ms(1000);
    expect_at(unit, 3, 0);
}

Test(zones, places_that_are_not_finite_or_are_outside_are_refused) {
    open_world(2, BUFFS);
    tyd_actor near = ZONE(.half_size = 10), far = ZONE(.half_size = 10, .core = 1);
    tyd_actor here = UNIT(.zone = near), there = UNIT(.zone = far), nowhere = UNIT(0);
    const tyd_point bad[] = {{NAN, 0}, {0, INFINITY}, {-10.001, 0}};
    AS(stage.director) {
        for (size_t i = 0; i < 3; i++) {
            EXPECT(tyd_unit_walk(ctx, here, bad[i]), TYD_INVALID);
            EXPECT(tyd_unit_teleport(ctx, there, bad[i]), i < 2 ? TYD_INVALID : TYD_OK);
            EXPECT(tyd_unit_spawn(ctx, &(tyd_unit_def){.zone = near, .at = bad[i]}, NULL),
                   TYD_INVALID);
        }
        OK(tyd_unit_spawn(ctx, &(tyd_unit_def){.zone = far, .at = bad[2]}, NULL));
        EXPECT(tyd_unit_halt(ctx, nowhere), TYD_INVALID);
        EXPECT(tyd_unit_spawn(ctx, &(tyd_unit_def){.zone = near, .monster = "yeti"}, NULL),
               TYD_NOT_FOUND);
        EXPECT(tyd_zone_spawn(ctx, &(tyd_zone_def){.half_size = NAN}, NULL), TYD_INVALID);
        EXPECT(tyd_zone_spawn(ctx, &(tyd_zone_def){.pathfinder = "maze"}, NULL), TYD_NOT_FOUND);
        EXPECT(tyd_zone_units_near(ctx, near, TYD_EVERYONE, bad[0], 5, NULL, 0), 0);
    }
    EXPECT(count_events(TYD_UNIT_MOVED), 2);
    EXPECT_JOURNAL({0, NOTICE, 1});
    EXPECT(metric("handler_errors"), 2);
}

enum { CROWD = 60 };

static struct {
    tyd_actor id;
    tyd_point at;
    double sight;
    bool sees[CROWD];
    bool was_told[CROWD];
} crowd[CROWD];

static bool is_monster(size_t i) {
    return i % 2;
}

static size_t index_of(tyd_actor id) {
    size_t i = 0;
    while (crowd[i].id.bits != id.bits) i++;
    return i;
}

static void model_move(size_t mover, tyd_point to) {
    crowd[mover].at = to;
    for (size_t other = 0; other < CROWD; other++) {
        if (other == mover || !crowd[other].id.bits || (is_monster(mover) && is_monster(other)))
            continue;
        const size_t pairs[][2] = {{mover, other}, {other, mover}};
        for (size_t p = 0; p < 2; p++) {
            bool *sees = &crowd[pairs[p][0]].sees[pairs[p][1]];
            *sees = tyd_distance(to, crowd[other].at) <= crowd[pairs[p][0]].sight + (*sees ? 2 : 0);
        }
    }
}

static void compare_sight(tyd_ctx *ctx) {
    for (; world.event_count > 0; world.event_count--) {
        const tyd_unit_event *event = &world.events[world.event_count - 1];
        if (event->event != TYD_SIGHT_ENTERED && event->event != TYD_SIGHT_LEFT) continue;
        crowd[index_of(event->unit)].was_told[index_of(event->other)] ^= true;
    }
    for (size_t i = 0; i < CROWD; i++) {
        tyd_actor seen[CROWD];
        bool sees[CROWD] = {0};
        for (size_t n = tyd_unit_seen(tyd_unit_of(ctx, crowd[i].id), seen, CROWD); n-- > 0;)
            sees[index_of(seen[n])] = true;
        EXPECT(memcmp(sees, crowd[i].sees, sizeof sees), 0);
        EXPECT(memcmp(sees, crowd[i].was_told, sizeof sees), 0);
    }
}

static double draw(unsigned *random, double most) {
    return most * rand_r(random) / RAND_MAX;
}

static void compare_search(tyd_ctx *ctx, tyd_actor zone, unsigned *random) {
    tyd_point centre = {draw(random, 140) - 70, draw(random, 140) - 70};
    double radius = draw(random, 9) * draw(random, 9);
    tyd_who who = 1 + rand_r(random) % 3;
    tyd_actor found[CROWD];
    uint64_t got = 0, wanted = 0;
    for (size_t n = tyd_zone_units_near(ctx, zone, who, centre, radius, found, CROWD); n-- > 0;)
        got += UINT64_C(1) << index_of(found[n]);
    for (size_t i = 0; i < CROWD; i++) {
        bool is_wanted = who & (is_monster(i) ? TYD_MONSTERS : TYD_PLAYERS) &&
                         tyd_distance(centre, crowd[i].at) <= radius;
        wanted |= (uint64_t)is_wanted << i;
    }
    EXPECT(got, wanted);
}

Test(zones, sight_and_searches_agree_with_brute_force_under_random_movement) {
    for (unsigned seed = 0; seed < 4; seed++, close_world()) {
        unsigned random = seed;
        open_world(1, BUFFS);
        OK(load_table("monsters", "name,speed,sight_threat\nstatue,0,0\n"));
        tyd_actor zone = ZONE(.half_size = 50, .cell_size = seed % 2 ? 16 : 5, .sight_margin = 2);
        memset(crowd, 0, sizeof crowd);
        for (size_t i = 0; i < CROWD; i++) {
            tyd_point at = {draw(&random, 100) - 50, draw(&random, 100) - 50};
            crowd[i].sight = 1 + draw(&random, seed < 2 ? 12 : 40);
            crowd[i].id = UNIT(.zone = zone, .at = at, .sight = crowd[i].sight,
                               .monster = is_monster(i) ? "statue" : NULL);
            model_move(i, at);
        }
        for (int turn = 0; turn < 1000; turn++) {
            size_t i = rand_r(&random) % CROWD;
            double stride = turn % 10 ? 4 : 100;
            tyd_point to = {
                fmin(fmax(crowd[i].at.x + draw(&random, 2 * stride) - stride, -50), 50),
                fmin(fmax(crowd[i].at.y + draw(&random, 2 * stride) - stride, -50), 50)};
            AS(stage.director) {
                compare_sight(ctx);
                compare_search(ctx, zone, &random);
                OK(tyd_unit_teleport(ctx, crowd[i].id, to));
            }
            model_move(i, to);
        }
    }
}

Test(zones, one_that_walks_past_enters_and_leaves_sight_within_a_step) {
    open_world(1, BUFFS);
    tyd_actor zone = ZONE(), walker = UNIT(.zone = zone, .at = {-20, 0}, SPEED(4));
    tyd_actor watcher = UNIT(.zone = zone, .sight = 8);
    AS(stage.director) OK(tyd_unit_walk(ctx, walker, (tyd_point){20, 0}));
    advance_ms(5000);
    EXPECT(tyd_unit_seen(peek(watcher), NULL, 0), 1);
    advance_ms(5000);
    EXPECT(last_event(TYD_SIGHT_ENTERED)->time, TYD_MS(3000));
    EXPECT(last_event(TYD_SIGHT_LEFT)->time, TYD_MS(7300));
}

Test(zones, they_take_turns_over_the_cores) {
    open_world(4, BUFFS);
    for (uint32_t i = 0; i < 8; i++) EXPECT(tyd_actor_core(spawn_zone((tyd_zone_def){0})), i % 4);
}

Test(zones, a_player_passes_to_another_with_its_hp_and_buffs) {
    for (uint16_t core = 0; core < 2; core++, close_world()) {
        open_world(2, BUFFS);
        tyd_actor town = ZONE(), dungeon = ZONE(.core = core),
                  ally = UNIT(.zone = town, .sight = 5);
        tyd_actor player = UNIT(.zone = town, .hp = 500);
        apply(player, "poison", ally);
        advance_ms(4000);
        tyd_sim_stall(stage.sim, 1, TYD_MS(5));
        AS(stage.director) OK(tyd_unit_pass(ctx, player, dungeon, (tyd_point){7, 8}, NUMBER(42)));
        advance_ms(10000);
        tyd_actor arrived = last_event(TYD_UNIT_PASSED)->other;
        EXPECT(arrived.bits == player.bits, core == 0);
        EXPECT(world.argument, core == 0 ? 0 : 42);
        EXPECT(count_events(TYD_SIGHT_LEFT), 1);
        const tyd_unit_event *last = last_event(TYD_UNIT_DAMAGED);
        cr_assert(last->unit.bits == arrived.bits && last->zone.bits == dungeon.bits &&
                  last->position.y == 8);
        cr_assert(last->hp == 460 && last->time == TYD_SEC(12) && last->other.bits == ally.bits);
    }
}

Test(zones, a_player_that_is_barred_stays_where_it_was) {
    for (uint16_t core = 0; core < 2; core++, close_world()) {
        open_world(2, BUFFS);
        tyd_actor town = ZONE(), cellar = ZONE(.core = core, .half_size = 5),
                  player = UNIT(.zone = town);
        AS(stage.director) OK(tyd_unit_pass(ctx, player, cellar, (tyd_point){6, 0}, TYD_NO_BODY));
        EXPECT(last_event(TYD_UNIT_BARRED)->amount, TYD_INVALID);
        AS(stage.director) OK(tyd_stop(ctx, cellar));
        AS(stage.director) OK(tyd_unit_pass(ctx, player, cellar, (tyd_point){0, 0}, TYD_NO_BODY));
        EXPECT(last_event(TYD_UNIT_BARRED)->amount, TYD_NOT_FOUND);
        EXPECT(tyd_unit_zone(peek(player)).bits, town.bits);
    }
}

Test(zones, one_that_is_destroyed_in_a_fight_stops_its_monsters_and_strands_its_players) {
    open_world(1, BUFFS);
    OK(load_table("monsters",
                  "name,drive,sight_threat\na,managed,50\nb,self,50\nc,event,50\nd,hybrid,50\n"));
    tyd_actor town = ZONE(), player = UNIT(.zone = town, .hp = 5000, .sight = 9, SPEED(1));
    uint64_t actors = metric("actors");
    for (int visit = 0; visit < 3; visit++) {
        tyd_actor dungeon = {0};
        AS(stage.director) {
            OK(tyd_zone_spawn(ctx, &(tyd_zone_def){0}, &dungeon));
            OK(tyd_unit_pass(ctx, player, dungeon, (tyd_point){5, 0}, TYD_NO_BODY));
            for (char name[] = "a"; name[0] <= 'd'; name[0]++)
                OK(tyd_unit_spawn(ctx, &(tyd_unit_def){.zone = dungeon, .monster = name}, NULL));
        }
        AS(stage.director) OK(tyd_unit_walk(ctx, player, (tyd_point){20, 0}));
        advance_ms(2030);
        AS(stage.director) OK(tyd_stop(ctx, dungeon));
        advance_ms(1000);
        EXPECT(metric("actors") + metric("timers") + tyd_unit_zone(peek(player)).bits, actors);
    }
    EXPECT(count_events(TYD_UNIT_STRANDED), 3);
    EXPECT(count_events(TYD_MONSTER_HIT), 12);
    EXPECT(metric("handler_errors") + metric("undelivered_stopped"), 0);
}

/* They are more than a core handles in one step. */
Test(zones, units_start_in_the_order_that_they_were_spawned) {
    enum { COUNT = 6000 };
    open_world(1, "name\nmark\n");
    tyd_actor zone = ZONE(.half_size = COUNT);
    for (int extra = 0; extra < 2; extra++) {
        world.event_count = 0;
        AS(stage.director) {
            if (extra) OK(tyd_send(ctx, stage.director, OP_NOTE, NUMBER(0)));
            for (int i = 0; i < COUNT; i++)
                OK(tyd_unit_spawn(ctx, &(tyd_unit_def){.zone = zone, .at = {i, 0}}, NULL));
        }
        EXPECT(world.event_count, COUNT);
        for (int i = 0; i < COUNT; i++) EXPECT((int64_t)world.events[i].position.x, i);
    }
}

Test(zones, with_no_level_they_and_their_units_start_though_every_stack_is_taken) {
    enum { STACKS = 64 };
    open_world_within(&(tyd_limits){.awaits = STACKS}, 1, BUFFS);
    for (int i = 0; i < STACKS; i++) post(PUPPET(0), OP_DOZE, 5000);
    advance_ms(10);
    EXPECT(tyd_unit_hp(peek(UNIT(.zone = ZONE()))), 100);
}

/* Plain walls: walks, places, lines and the budget for searches. */
#include "game/ground.h"

TestSuite(walls, .fini = close_ground, .timeout = 120);

#define BUFFS "name,tags,duration_ms\nroot,root,1000\n"

static tyd_wall walls[TYD_WALLS_MAX];
static size_t wall_count;

/* Clips the line to each pair of sides in turn. */
static bool crosses(tyd_wall wall, tyd_point a, tyd_point b) {
    const double from[] = {a.x, a.y}, along[] = {b.x - a.x, b.y - a.y};
    const double low[] = {wall.x0, wall.y0}, high[] = {wall.x1, wall.y1};
    double enters = 0, leaves = 1;
    for (int i = 0; i < 2; i++) {
        if (along[i] == 0 && (from[i] < low[i] || from[i] > high[i])) return false;
        if (along[i] == 0) continue;
        double first = (low[i] - from[i]) / along[i], second = (high[i] - from[i]) / along[i];
        enters = fmax(enters, fmin(first, second));
        leaves = fmin(leaves, fmax(first, second));
    }
    return enters <= leaves;
}

static bool crosses_any(tyd_point a, tyd_point b, double margin) {
    for (const tyd_wall *each = walls; each < walls + wall_count; each++) {
        tyd_wall wide = {each->x0 - margin, each->y0 - margin, each->x1 + margin,
                         each->y1 + margin};
        if (crosses(wide, a, b)) return true;
    }
    return false;
}

static void expect_clear(tyd_point a, tyd_point b) {
    HOLDS(!crosses_any(a, b, 0));
}

static tyd_point random_point(double reach) {
    return (tyd_point){random_between(-reach, reach), random_between(-reach, reach)};
}

Test(walls, a_walk_goes_round_the_nearer_end) {
    open_world(1, BUFFS);
    tyd_actor unit = WALKER(.zone = ZONE(.walls = TYD_WALLS({1, 20, -1, -4})), .at = {-5, 0});
    send_walking(unit, (tyd_point){5, 0});
    tyd_point ends[4];
    EXPECT(tyd_unit_path(peek(unit), ends, 4), 3);
    EXPECT_AT(ends[0], -1.5, -4.5);
    EXPECT_AT(ends[1], 1.5, -4.5);
    EXPECT_AT(last_event(TYD_UNIT_MOVED)->heading_for, -1.5, -4.5);

    advance_ms(600);
    apply(unit, "root", NOBODY);
    advance_ms(1800);
    EXPECT(tyd_unit_path(peek(unit), NULL, 0), 1);
    advance_ms(100);
    EXPECT_AT(position_of(unit), 5, 0);
    EXPECT(last_event(TYD_UNIT_MOVED)->amount, 0);
}

Test(walls, a_root_just_as_it_turns_leaves_it_at_the_corner) {
    open_world(1, BUFFS);
    tyd_actor unit = WALKER(.zone = ZONE(.walls = TYD_WALLS({0, -4, 1, 9})), .at = {-0.5, 0.005});
    send_walking(unit, (tyd_point){5, 0});
    tyd_sim_advance(stage.sim, TYD_US(450700));
    apply(unit, "root", NOBODY);
    EXPECT_AT(position_of(unit), -0.5, -4.5);
}

Test(walls, nothing_ends_inside_one) {
    open_world(2, BUFFS);
    tyd_zone_def def = {.place = TYD_ON_CORE, .walls = TYD_WALLS({0, -5, 4, 5})};
    tyd_actor zone = spawn_zone(def), unit = WALKER(.zone = zone, .at = {1, 0});
    EXPECT_AT(position_of(unit), -0.5, 0);
    AS(stage.director) OK(tyd_unit_teleport(ctx, unit, (tyd_point){4, 1}));
    EXPECT_AT(position_of(unit), 4.5, 1);
    walk_to_the_end(unit, (tyd_point){2, 4.5}, NULL);
    EXPECT_AT(position_of(unit), 2, 5.5);

    for (def.core = 0; def.core < 2; def.core++) {
        AS(stage.director) {
            OK(tyd_zone_spawn(ctx, &def, &zone));
            OK(tyd_unit_pass(ctx, unit, zone, (tyd_point){3, -2}, TYD_NO_BODY));
        }
        EXPECT(last_event(TYD_UNIT_MOVED)->zone.bits, zone.bits);
        EXPECT_AT(last_event(TYD_UNIT_MOVED)->position, 4.5, -2);
    }
}

Test(walls, a_walk_to_a_sealed_room_ends_as_near_as_it_can) {
    open_world(1, BUFFS);
    tyd_actor zone =
        ZONE(.walls = TYD_WALLS({0, 0, 6, 0}, {0, 6, 6, 6}, {0, 0, 0, 6}, {6, 0, 6, 6}));
    tyd_actor unit = WALKER(.zone = zone, .at = {-9, 3});
    walk_to_the_end(unit, (tyd_point){5, 3}, NULL);
    EXPECT_AT(position_of(unit), 6.502, 3);
}

Test(walls, nothing_slips_between_two_that_touch) {
    open_world(1, BUFFS);
    tyd_actor zone = ZONE(.half_size = 5, .walls = TYD_WALLS({-5, 0, 0, 5}, {0, -5, 5, 0}));
    HOLDS(!has_line(zone, (tyd_point){-1, -1}, (tyd_point){1, 1}));
    tyd_actor unit = WALKER(.zone = zone, .at = {-1, -1});
    walk_to_the_end(unit, (tyd_point){1, 1}, NULL);
    EXPECT_AT(position_of(unit), -0.5, -0.5);

    zone = ZONE(.half_size = 5, .walls = TYD_WALLS({-5, 0, 0.3, 1}, {0.1 + 0.2, 0, 5, 1}));
    unit = WALKER(.zone = zone, .at = {0.3, -1});
    walk_to_the_end(unit, (tyd_point){0.3, 3}, NULL);
    EXPECT_AT(position_of(unit), 0.3, -0.5);
}

Test(walls, they_hide_units_from_each_other) {
    open_world(1, BUFFS);
    tyd_actor zone = ZONE(.walls = TYD_WALLS({0, -3, 1, 3}));
    tyd_actor watcher = UNIT(.zone = zone, .at = {-4, 0}, .sight = 30);
    tyd_actor other = WALKER(.zone = zone, .at = {4, 0});
    EXPECT(tyd_unit_seen(peek(watcher), NULL, 0), 0);
    walk_to_the_end(other, (tyd_point){4, 10}, NULL);
    EXPECT(tyd_unit_seen(peek(watcher), NULL, 0), 1);
    AS(stage.director) {
        const tyd_unit *unit = tyd_unit_of(ctx, watcher);
        HOLDS(tyd_unit_has_line(ctx, unit, tyd_unit_of(ctx, other)));
        HOLDS(!tyd_unit_has_line_to(ctx, unit, (tyd_point){4, 0}));
    }
    walk_to_the_end(other, (tyd_point){4, 0}, NULL);
    EXPECT(tyd_unit_seen(peek(watcher), NULL, 0), 0);
}

/* The last rounds have too many corners to link, and so go by cells. */
Test(walls, random_ones_are_exact_and_never_crossed) {
    open_world(1, BUFFS);
    for (int round = 0; round < 21; round++) {
        wall_count = round < 20 ? 2 + 3 * (size_t)round : 400;
        for (size_t i = 0; i < wall_count; i++) {
            tyd_point at = random_point(round < 20 ? 20 : 90);
            double length = random_between(0, 14), width = i % 5 ? random_between(0, 2) : 0;
            walls[i] = (tyd_wall){at.x, at.y, at.x + (i % 2 ? length : width),
                                  at.y + (i % 2 ? width : length)};
        }
        tyd_actor zone = ZONE(.half_size = round < 20 ? 22 : 100, .walls = {walls, wall_count});
        tyd_actor unit = WALKER(.zone = zone);
        for (int i = 0; i < 12; i++) {
            tyd_point from = position_of(unit), to = random_point(22);
            bool is_clear = has_line(zone, from, to);
            HOLDS(is_clear ? !crosses_any(from, to, -0.002) : crosses_any(from, to, 0.005));
            walk_to_the_end(unit, to, expect_clear);
            walk_to_the_end(unit, from, expect_clear);
            EXPECT_AT(position_of(unit), from.x, from.y);
            AS(stage.director) OK(tyd_unit_teleport(ctx, unit, to));
            expect_clear(position_of(unit), position_of(unit));
        }
        world.event_count = 0;
    }
}

Test(walls, bad_ones_are_refused) {
    open_world(1, BUFFS);
    const tyd_zone_def bad[] = {
        {.walls = TYD_WALLS({0, 0, NAN, 1})},       {.walls = TYD_WALLS({0, 0, 2e6, 1})},
        {.walls = {walls, TYD_WALLS_MAX + 1}},      {.walls = {NULL, 1}},
        {.walls = {walls, 1}, .pathfinder = "gap"}, {.level = ""}};
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++)
        AS(stage.director) EXPECT(tyd_zone_spawn(ctx, &bad[i], NULL), TYD_INVALID);
    UNIT(.zone = ZONE(.half_size = 3, .walls = TYD_WALLS({-3, -3, 3, 3})));
    expect_log("all of the level is blocked");
    EXPECT(count_events(TYD_UNIT_MOVED), 0);
}

Test(walls, what_is_spawned_and_ordered_at_once_waits_for_the_level) {
    open_world(2, BUFFS);
    for (uint32_t core = 0; core < 2; core++) {
        tyd_zone_def def = {.place = TYD_ON_CORE, .core = core, .walls = TYD_WALLS({0, -5, 1, 5})};
        AS(stage.director) {
            tyd_unit_def walker = {.at = {0.2, 0}, .stats = TYD_STATS({"speed", TYD_FIXED(10)})};
            tyd_actor unit;
            OK(tyd_zone_spawn(ctx, &def, &walker.zone));
            OK(tyd_unit_spawn(ctx, &walker, &unit));
            OK(tyd_unit_walk(ctx, unit, (tyd_point){3, 1}));
        }
        EXPECT_AT(last_event(TYD_UNIT_MOVED)->heading_for, -0.5, 5.5);
        advance_ms(2000);
        EXPECT_AT(last_event(TYD_UNIT_MOVED)->position, 3, 1);
    }
}

Test(walls, a_zone_may_be_stopped_before_it_has_its_level) {
    open_world(1, BUFFS);
    tyd_actor zone, unit = NOBODY;
    AS(stage.director) {
        OK(tyd_zone_spawn(ctx, &(tyd_zone_def){.walls = TYD_WALLS({0, -5, 1, 5})}, &zone));
        OK(tyd_unit_spawn(ctx, &(tyd_unit_def){.zone = zone}, &unit));
        OK(tyd_stop(ctx, zone));
    }
    advance_ms(1000);
    HOLDS(!peek(unit));
}

/* Walls from the top and the bottom in turn, with a start at (-1, 0) and a goal past the last. */
static tyd_actor open_maze(void) {
    open_world(1, BUFFS);
    for (wall_count = 0; wall_count < 100; wall_count++) {
        double x = (double)wall_count;
        walls[wall_count] = wall_count % 2 ? (tyd_wall){x, -200, x, 1} : (tyd_wall){x, -1, x, 200};
    }
    return ZONE(.half_size = 200, .walls = {walls, wall_count});
}

static size_t count_with_paths(const tyd_actor *units, size_t count) {
    size_t found = 0;
    AS(stage.director) {
        for (size_t i = 0; i < count; i++)
            found += tyd_unit_path(tyd_unit_of(ctx, units[i]), NULL, 0) > 0;
    }
    return found;
}

Test(walls, searches_keep_to_their_budget_and_each_has_its_turn) {
    enum { COUNT = 60 };
    tyd_actor zone = open_maze(), units[COUNT], stroller = WALKER(.zone = zone, .at = {-9, 0});
    for (size_t i = 0; i < COUNT; i++) units[i] = WALKER(.zone = zone, .at = {-1, 0});
    AS(stage.director) {
        for (size_t i = 0; i < COUNT; i++) OK(tyd_unit_walk(ctx, units[i], (tyd_point){101, 0}));
    }
    size_t served = count_with_paths(units, COUNT);
    HOLDS(served < COUNT / 4);
    EXPECT(last_event(TYD_UNIT_MOVED)->amount, 0);
    send_walking(stroller, (tyd_point){-20, 0});
    EXPECT(count_with_paths(&stroller, 1), 1);

    /* The queue outlives whatever befalls its head, and fresh orders lose nobody a place. */
    AS(stage.director) {
        OK(tyd_stop(ctx, units[served]));
        OK(tyd_unit_halt(ctx, units[served + 1]));
        OK(tyd_buff_apply(ctx, units[served + 2], &(tyd_buff_def){.name = "root"}));
    }
    for (int ms = 0; ms < 100; ms++) {
        size_t before = count_with_paths(units, COUNT);
        if (count_with_paths(&units[COUNT - 1], 1) == 0 && before < COUNT - 10)
            send_walking(units[COUNT - 1], (tyd_point){101, ms});
        advance_ms(1);
        HOLDS(count_with_paths(units, COUNT) - before < COUNT / 4);
    }
    EXPECT(count_with_paths(units, COUNT), COUNT - 2);
}

Test(walls, a_zone_may_end_while_its_units_wait_for_paths) {
    tyd_actor zone = open_maze(), other = ZONE(.half_size = 200, .walls = {walls, wall_count});
    tyd_actor units[21];
    for (size_t i = 0; i <= 20; i++)
        units[i] = WALKER(.zone = i < 20 ? zone : other, .at = {-1, 0});
    AS(stage.director) {
        for (size_t i = 0; i <= 20; i++) OK(tyd_unit_walk(ctx, units[i], (tyd_point){101, 0}));
    }
    EXPECT(count_with_paths(&units[20], 1), 0);
    AS(stage.director) OK(tyd_stop(ctx, zone));
    advance_ms(3);
    EXPECT(count_with_paths(units, 21), 1);
}

Test(walls, a_unit_that_awaits_does_not_hold_up_the_queue) {
    tyd_actor zone = open_maze(), units[21];
    for (size_t i = 0; i <= 20; i++) units[i] = WALKER(.zone = zone, .at = {-1, 0});
    AS(stage.director) {
        for (size_t i = 0; i <= 20; i++) OK(tyd_unit_walk(ctx, units[i], (tyd_point){101, 0}));
        OK(tyd_send(ctx, units[15], OP_NAP, TYD_NO_BODY));
    }
    advance_ms(1000);
    EXPECT(count_with_paths(units, 21), 20);
    advance_ms(9500);
    EXPECT(count_with_paths(units, 21), 21);
}

/* The posts cut the room into 360,000 cells. The way to its near side is straight. */
Test(walls, to_find_the_nearest_place_to_a_sealed_goal_takes_from_the_budget) {
    open_world(1, BUFFS);
    const tyd_wall room[] = {
        {0, 0, 700, 0}, {0, 700, 700, 700}, {0, 0, 0, 700}, {700, 0, 700, 700}};
    memcpy(walls, room, sizeof room);
    for (wall_count = 4; wall_count < 304; wall_count++) {
        double at = 46 + 2 * (double)wall_count;
        walls[wall_count] = (tyd_wall){at, at, at + 1, at + 1};
    }
    tyd_actor unit = WALKER(.zone = ZONE(.walls = {walls, wall_count}), .at = {-50, 350.5});
    send_walking(unit, (tyd_point){340.5, 350.5});
    EXPECT(count_with_paths(&unit, 1), 0);
    advance_ms(20);
    EXPECT_AT(tyd_unit_heading_for(peek(unit)), -0.502, 350.5);
}

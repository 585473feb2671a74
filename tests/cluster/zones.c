/* The game kit over several nodes: zones, units, passages and tables. */
#include <criterion/criterion.h>
#include <tickyard/game.h>

#include "fleet.h"
#include "support/leaks.h"

enum { OP_ACT = 5000, OP_EVENT, OP_GONE };
enum { NODES = 3, ZONES = 12, EVENTS_MAX = 64 };

typedef void deed(tyd_ctx *ctx);

static struct {
    deed *next;
    tyd_actor zones[ZONES];
    tyd_actor unit;
    tyd_unit_event events[EVENTS_MAX];
    size_t event_count;
    size_t ends; /* that a watch has told of */
    size_t zones_alive;
    size_t detours;
} seen;

static tyd_status on_act(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    seen.next(ctx);
    return TYD_OK;
}

static tyd_status on_event(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    CHECK(seen.event_count < EVENTS_MAX);
    seen.events[seen.event_count++] = *(const tyd_unit_event *)msg->body.data;
    return TYD_OK;
}

static tyd_status on_gone(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    seen.ends++;
    return TYD_OK;
}

static const tyd_actor_def director = {
    .name = "director",
    .route = TYD_SERVICE,
    .is_on_each_node = true,
    .handlers = TYD_HANDLERS({.opcode = OP_ACT, .fn = on_act}, {.opcode = OP_EVENT, .fn = on_event},
                             {.opcode = OP_GONE, .fn = on_gone}),
};

static tyd_status start_zone(tyd_ctx *ctx, void *state) {
    tyd_bytes argument = tyd_zone_argument(ctx);
    CHECK(argument.size == 5 && memcmp(argument.data, "sandy", 5) == 0);
    seen.zones_alive++;
    return TYD_OK;
}

static void stop_zone(tyd_ctx *ctx, void *state) {
    seen.zones_alive--;
}

static const tyd_actor_def counted_zone = {
    .extends = TYD_ZONE_TYPE, .on_start = start_zone, .on_stop = stop_zone};

static bool go_straight(tyd_ctx *ctx, const tyd_path_query *query, tyd_point *waypoint) {
    *waypoint = query->to;
    return true;
}

static bool go_round(tyd_ctx *ctx, const tyd_path_query *query, tyd_point *waypoint) {
    seen.detours++;
    return go_straight(ctx, query, waypoint);
}

static tyd_status load_tables(tyd_ctx *ctx) {
    static const char buffs[] =
        "name,duration_ms,period_ms,effect,amount\nvenom,5000,1000,damage,3\n";
    return tyd_tables_load(ctx, &(tyd_table_source){"buffs", .text = tyd_text(buffs)}, 1);
}

#define BUILD(...)                                                                            \
    TYD_MODULE_DEF(.name = "land", .opcodes = TYD_OPCODES({OP_ACT, OP_ACT + 99}),             \
                   .actors = TYD_ACTORS(&director, &counted_zone), .on_prepare = load_tables, \
                   .exports = TYD_EXPORTS(__VA_ARGS__))

static const tyd_module_def older = BUILD(TYD_PATHFINDER("round", go_round));
static const tyd_module_def newer =
    BUILD(TYD_PATHFINDER("straight", go_straight), TYD_PATHFINDER("round", go_round));

/* The first node has the older build. */
static void open_nodes(uint64_t seed) {
    memset(&seen, 0, sizeof seen);
    fleet_open(seed, tyd_game_module(), &older);
    for (size_t i = 0; i < NODES; i++) {
        fleet_start(i);
        fleet.modules[1] = &newer;
    }
    fleet_settle();
}

static void begin(size_t node, deed *what) {
    seen.next = what;
    tyd_runtime *runtime = fleet_runtime(node);
    CHECK(tyd_post(runtime, tyd_runtime_find(runtime, "director"), OP_ACT, TYD_NO_BODY) == TYD_OK);
}

static void act(size_t node, deed *what) {
    begin(node, what);
    fleet_advance(TYD_MS(500));
}

static void hear(tyd_ctx *ctx, uint16_t event) {
    CHECK(tyd_subscribe(ctx, tyd_topic_of(event, 0), OP_EVENT) == TYD_OK);
}

static const tyd_unit_event *last_event(void) {
    CHECK(seen.event_count > 0);
    return &seen.events[seen.event_count - 1];
}

static void spawn_zones(tyd_ctx *ctx) {
    tyd_zone_def def = {.pathfinder = "round", .argument = tyd_text("sandy")};
    for (size_t i = 0; i < ZONES; i++) CHECK(tyd_zone_spawn(ctx, &def, &seen.zones[i]) == TYD_OK);
}

static tyd_actor zone_on(size_t node) {
    for (size_t i = 0; i < ZONES; i++) {
        if (tyd_actor_node(seen.zones[i]) == fleet_info(node).node) return seen.zones[i];
    }
    cr_assert_fail("node %zu has no zone", node);
    return (tyd_actor){0};
}

static void walk_in_each_zone(tyd_ctx *ctx) {
    hear(ctx, TYD_UNIT_MOVED);
    for (size_t i = 0; i < ZONES; i++) {
        tyd_unit_def def = {.zone = seen.zones[i], .stats = TYD_STATS({"speed", TYD_FIXED(1)})};
        CHECK(tyd_unit_spawn(ctx, &def, &seen.unit) == TYD_OK);
        CHECK(tyd_unit_walk(ctx, seen.unit, (tyd_point){50, 0}) == TYD_OK);
    }
}

static void stop_all(void) {
    for (size_t i = 0; i < FLEET_MAX; i++) {
        if (fleet.nodes[i]) fleet_stop(i);
    }
    fleet_close();
}

Test(zones, they_spread_with_their_units_and_find_their_pathfinder_in_any_build) {
    open_nodes(1);
    act(0, spawn_zones);
    for (size_t i = 0; i < NODES; i++) zone_on(i);
    act(0, walk_in_each_zone);
    size_t walkers = 0;
    for (const tyd_unit_event *each = seen.events; each <= last_event(); each++) {
        cr_assert_eq(tyd_actor_node(each->unit), tyd_actor_node(each->zone));
        cr_assert_eq(tyd_actor_core(each->unit), tyd_actor_core(each->zone));
        walkers += each->heading_for.x == 50;
    }
    cr_assert_eq(walkers, ZONES);
    cr_assert_geq(seen.detours, ZONES);
    stop_all();
}

static void walk_round_walls(tyd_ctx *ctx) {
    tyd_zone_def def = {.walls = TYD_WALLS({5, -1, 6, 9}), .argument = tyd_text("sandy")};
    for (size_t i = 0; i < ZONES; i++) CHECK(tyd_zone_spawn(ctx, &def, &seen.zones[i]) == TYD_OK);
    walk_in_each_zone(ctx);
}

Test(zones, their_levels_go_with_them_and_their_units_wait_for_those) {
    open_nodes(1);
    act(0, walk_round_walls);
    for (size_t i = 0; i < NODES; i++) zone_on(i);
    size_t walkers = 0;
    for (const tyd_unit_event *each = seen.events; each <= last_event(); each++)
        walkers += each->heading_for.y == -1.5;
    cr_assert_eq(walkers, ZONES);
    stop_all();
}

static void poison_hero(tyd_ctx *ctx) {
    hear(ctx, TYD_BUFF_TICKED);
    tyd_unit_def def = {.name = "hero", .zone = zone_on(1)};
    CHECK(tyd_unit_spawn(ctx, &def, &seen.unit) == TYD_OK);
    CHECK(tyd_watch_start(ctx, seen.unit, OP_GONE, NULL) == TYD_OK);
    CHECK(tyd_buff_apply(ctx, seen.unit, &(tyd_buff_def){.name = "venom"}) == TYD_OK);
}

static void pass_and_strike(tyd_ctx *ctx) {
    CHECK(tyd_unit_pass(ctx, seen.unit, zone_on(2), (tyd_point){4, 2}, TYD_NO_BODY) == TYD_OK);
    CHECK(tyd_unit_damage(ctx, seen.unit, &(tyd_damage){.amount = 10}) == TYD_OK);
}

static void strike(tyd_ctx *ctx) {
    CHECK(tyd_unit_damage(ctx, seen.unit, &(tyd_damage){.amount = 20}) == TYD_OK);
}

Test(zones, a_passage_to_another_node_keeps_ticks_name_orders_and_watcher) {
    for (uint64_t seed = 1; seed <= 8; seed++) {
        open_nodes(seed);
        act(0, spawn_zones);
        act(0, poison_hero);
        fleet_advance(TYD_SEC(1));
        act(0, pass_and_strike);
        act(0, strike);
        CHECK(fleet_stop(1) == TYD_OK);
        fleet_advance(TYD_SEC(10));

        cr_assert_eq(seen.event_count, 5);
        for (size_t i = 1; i < 5; i++)
            cr_assert_lt(llabs(seen.events[i].time - seen.events[i - 1].time - TYD_SEC(1)),
                         TYD_MS(3));
        cr_assert_eq(last_event()->zone.bits, zone_on(2).bits);
        cr_assert_eq(last_event()->hp,
                     100 - 10 - 20 - 4 * 3); /* a tick is told before its effect */
        cr_assert_eq(tyd_runtime_find(fleet_runtime(0), "hero").bits, last_event()->unit.bits);
        cr_assert_eq(seen.ends, 0);
        forgive_leaks();
        fleet_crash(2);
        FLEET_AWAIT(seen.ends == 1);
        cr_assert_eq(tyd_runtime_find(fleet_runtime(0), "hero").bits, 0);
        stop_all();
    }
}

static void pass_to_the_dead(tyd_ctx *ctx) {
    hear(ctx, TYD_UNIT_BARRED);
    CHECK(tyd_unit_pass(ctx, seen.unit, seen.zones[0], (tyd_point){0, 0}, TYD_NO_BODY) == TYD_OK);
}

Test(zones, a_passage_to_a_node_that_has_died_is_barred) {
    open_nodes(1);
    act(0, spawn_zones);
    act(0, poison_hero);
    fleet_advance(TYD_SEC(6));
    tyd_actor home = zone_on(1);
    seen.zones[0] = zone_on(2);
    forgive_leaks();
    fleet_crash(2);
    act(0, pass_to_the_dead);
    FLEET_AWAIT(last_event()->event == TYD_UNIT_BARRED);
    cr_assert_eq(last_event()->zone.bits, home.bits);
    cr_assert_eq(seen.ends, 0);
    stop_all();
}

static void open_beach(tyd_ctx *ctx) {
    tyd_zone_def def = {.name = "beach", .place = TYD_HERE, .argument = tyd_text("sandy")};
    CHECK(tyd_zone_open(ctx, &def, &seen.zones[tyd_node_number(ctx)]) == TYD_OK);
}

Test(zones, of_those_that_nodes_open_at_once_one_stays) {
    for (uint64_t seed = 1; seed <= 8; seed++) {
        open_nodes(seed);
        for (size_t i = 0; i < NODES; i++) begin(i, open_beach);
        fleet_advance(TYD_SEC(1));
        cr_assert_eq(seen.zones_alive, 1);
        for (size_t i = 0; i < NODES; i++) {
            act(i, open_beach);
            cr_assert_eq(seen.zones[fleet_info(i).node].bits, seen.zones[fleet_info(0).node].bits);
        }
        cr_assert_eq(seen.zones_alive, 1);
        stop_all();
    }
}

Test(zones, each_node_has_a_service_for_its_own_tables) {
    open_nodes(1);
    for (size_t i = 0; i < NODES; i++) {
        uint64_t before = fleet_metric(i, "messages");
        tyd_actor tables = tyd_runtime_find(fleet_runtime(i), TYD_TABLES_SERVICE);
        CHECK(tyd_post(fleet_runtime(i), tables, TYD_OP_RELOAD_TABLES, TYD_NO_BODY) == TYD_OK);
        fleet_advance(TYD_MS(500));
        cr_assert_gt(fleet_metric(i, "messages"), before);
    }
    stop_all();
}

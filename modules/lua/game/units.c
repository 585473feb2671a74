/* Spawning and saving units, their orders, and extensions of units and zones. */
#include <tickyard/await.h>

#include "game/bindings.h"
#include "game/calls.h"
#include "game/unit_events.h"

#define OUTSIDE "the unit is in no zone, or the point is outside that"

static int by_name(const void *left, const void *right) {
    return strcmp(((const tyd_stat *)left)->name, ((const tyd_stat *)right)->name);
}

/* In the order of their names, since a table's own differs from run to run. */
static size_t read_stats(options given, tyd_stat stats[TYD_STATS_MAX]) {
    lua_State *L = given.L;
    size_t count = 0;
    if (!option_push_as(given, "stats", LUA_TTABLE)) return 0;
    for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1)) {
        if (count == TYD_STATS_MAX - 1) vm_raise(L, "there may be %d stats at most", (int)count);
        const char *name = name_at(L, -2, "each key of stats");
        stats[count++] = (tyd_stat){name, fixed_at(L, -1, name)};
    }
    qsort(stats, count, sizeof *stats, by_name);
    return count;
}

static int64_t hp_at(lua_State *L, int index) {
    if (lua_isnoneornil(L, index)) return 0;
    return (int64_t)number_at(L, index, "hp", 1, (double)TYD_AMOUNT_LIMIT);
}

static double height_at(lua_State *L, int index) {
    return number_at(L, index, "the height", -TYD_LENGTH_MAX, TYD_LENGTH_MAX);
}

static int spawn(lua_State *L) {
    tyd_ctx *ctx = ctx_of(L);
    options given =
        options_at(L, 1, "name hp stats saved argument zone at height sight monster party", NULL);
    tyd_stat stats[TYD_STATS_MAX];
    tyd_unit_def def = {.name = option_name(given, "name"),
                        .stats = {stats, read_stats(given, stats)},
                        .saved = option_bytes(given, "saved"),
                        .zone = option_actor(given, "zone"),
                        .monster = option_name(given, "monster")};
    if (option_push(given, "hp") != LUA_TNIL) def.hp = hp_at(L, -1);
    if (option_push(given, "at") != LUA_TNIL) def.at = point_at(L, -1, "at");
    if (option_push(given, "height") != LUA_TNIL) def.height = height_at(L, -1);
    if (option_push(given, "sight") != LUA_TNIL)
        def.sight = number_at(L, -1, "sight", 0, TYD_LENGTH_MAX);
    if (option_push(given, "party") != LUA_TNIL) def.party = argument_key(L, lua_gettop(L));
    option_push(given, "argument");
    def.argument = argument_of_spawn(L, TYD_UNIT_TYPE);
    if (def.monster) game_require_row(L, "monsters", def.monster);
    if (def.monster && !def.zone.bits) vm_raise(L, "a monster needs a zone");
    tyd_actor unit;
    game_check(L, tyd_unit_spawn(ctx, &def, &unit), "unit.spawn",
               "`at` is outside the zone, `saved` is no unit's save, or the argument is too large");
    return push_id(L, unit.bits);
}

static int fetch_save(lua_State *L, tyd_actor unit, tyd_duration timeout) {
    struct run *run = run_of(L);
    tyd_bytes reply;
    run_pause(L, run);
    tyd_status status =
        tyd_call_within(run->ctx, unit, TYD_OP_SAVE_UNIT, TYD_NO_BODY, timeout, &reply);
    run_go_on(L, run);
    status_check(L, status, "unit.save");
    lua_pushlstring(L, reply.data, reply.size);
    return 1;
}

static int save(lua_State *L) {
    const tyd_unit *unit = unit_at(L, 1);
    if (!unit) return fetch_save(L, argument_actor(L, 1), argument_timeout(L, 2));
    size_t size = tyd_unit_save(ctx_of(L), unit, NULL, 0);
    luaL_Buffer bytes;
    tyd_unit_save(ctx_of(L), unit, luaL_buffinitsize(L, &bytes, size), size);
    luaL_pushresultsize(&bytes, size);
    return 1;
}

static int damage(lua_State *L) {
    tyd_actor unit = argument_actor(L, 1);
    tyd_damage dealt = {.amount = amount_at(L, 2, "the amount", false)};
    options given = options_at(L, 3, "source kind", NULL);
    dealt.source = option_actor(given, "source");
    dealt.kind = option_count(given, "kind");
    return order_outcome(L, tyd_unit_damage(order_context(L), unit, &dealt), "unit.damage", NULL);
}

static int heal(lua_State *L) {
    tyd_actor unit = argument_actor(L, 1);
    int64_t amount = amount_at(L, 2, "the amount", false);
    tyd_actor source = option_actor(options_at(L, 3, "source", NULL), "source");
    return order_outcome(L, tyd_unit_heal(order_context(L), unit, amount, source), "unit.heal",
                         NULL);
}

static int revive(lua_State *L) {
    tyd_actor unit = argument_actor(L, 1);
    return order_outcome(L, tyd_unit_revive(order_context(L), unit, hp_at(L, 2)), "unit.revive",
                         NULL);
}

static int set_base(lua_State *L) {
    tyd_actor unit = argument_actor(L, 1);
    const char *stat = name_at(L, 2, "the stat");
    return order_outcome(L, tyd_unit_set_base(order_context(L), unit, stat, fixed_at(L, 3, stat)),
                         "unit.set_base", NULL);
}

static int walk(lua_State *L) {
    tyd_actor unit = argument_actor(L, 1);
    tyd_point to = point_at(L, 2, "the goal");
    tyd_status status = lua_isnoneornil(L, 3)
                            ? tyd_unit_walk(order_context(L), unit, to)
                            : tyd_unit_walk_3d(order_context(L), unit, to, height_at(L, 3));
    return order_outcome(L, status, "unit.walk", OUTSIDE);
}

static int halt(lua_State *L) {
    return order_outcome(L, tyd_unit_halt(order_context(L), argument_actor(L, 1)), "unit.halt",
                         "the unit is in no zone");
}

static int teleport(lua_State *L) {
    tyd_actor unit = argument_actor(L, 1);
    tyd_point to = point_at(L, 2, "the goal");
    tyd_status status = lua_isnoneornil(L, 3)
                            ? tyd_unit_teleport(order_context(L), unit, to)
                            : tyd_unit_teleport_3d(order_context(L), unit, to, height_at(L, 3));
    return order_outcome(L, status, "unit.teleport", OUTSIDE);
}

static int pass(lua_State *L) {
    double height = lua_isnoneornil(L, 5) ? 0 : height_at(L, 5);
    lua_settop(L, 4);
    tyd_actor unit = argument_actor(L, 1), zone = argument_actor(L, 2);
    tyd_point at = point_at(L, 3, "the place");
    tyd_bytes argument = argument_of_spawn(L, TYD_UNIT_TYPE);
    return order_outcome(L, tyd_unit_pass_3d(order_context(L), unit, zone, at, height, argument),
                         "unit.pass", "there is no such zone, or the unit is no player");
}

static void open_units(lua_State *L) {
    static const luaL_Reg functions[] = {{"spawn", spawn},
                                         {"save", save},
                                         {"damage", damage},
                                         {"heal", heal},
                                         {"revive", revive},
                                         {"set_base", set_base},
                                         {"walk", walk},
                                         {"halt", halt},
                                         {"pass", pass},
                                         {"teleport", teleport},
                                         {0}};
    api_add(L, "unit", functions);
}

/* While a unit or a zone waited, its orders, ticks and steps would too. */
static void extend(struct lua_type *type) {
    bool is_unit = strcmp(type->name, TYD_UNIT_TYPE) == 0;
    if (!is_unit && strcmp(type->name, TYD_ZONE_TYPE) != 0) return;
    type->may_wait = false;
    type->start_argument = is_unit ? tyd_unit_argument : tyd_zone_argument;
}

const struct lua_binding unit_binding = {
    .open = open_units, .extend = extend, .events = unit_events};

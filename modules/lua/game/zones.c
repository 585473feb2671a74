/* Spawning and searching zones, and their pathfinders. */
#include "game/bindings.h"
#include "game/calls.h"
#include "game/exports.h"

#define PATHFINDER "pathfinder"
#define ZONE_OPTIONS                                                                            \
    "name half_size cell_size sight_margin step pathfinder map level walls linger heal_threat " \
    "attack_period chase_period wander_period sight_limit view_period view_bytes core key "     \
    "by_load argument"

enum { NEAR_ON_STACK = 128 };

static double option_length(options given, const char *name, double min) {
    if (!option_push_as(given, name, LUA_TNUMBER)) return 0;
    double length = number_at(given.L, -1, name, min, TYD_LENGTH_MAX);
    lua_pop(given.L, 1);
    return length == 0 ? (double)TYD_ZERO : length;
}

static tyd_duration option_period(options given, const char *name, double min) {
    if (!option_push_as(given, name, LUA_TNUMBER)) return 0;
    number_at(given.L, -1, name, min, (double)TYD_HOURS(1) / TYD_SEC(1));
    lua_pop(given.L, 1);
    return option_duration(given, name);
}

static tyd_wall wall_at(lua_State *L, int index) {
    double numbers[4];
    if (!lua_istable(L, index) || lua_rawlen(L, index) != 4)
        vm_raise(L, "each of walls is four numbers, { x0, y0, x1, y1 }");
    for (int i = 0; i < 4; i++) {
        lua_rawgeti(L, index, i + 1);
        numbers[i] = number_at(L, -1, "a wall's corner", -TYD_LENGTH_MAX, TYD_LENGTH_MAX);
        lua_pop(L, 1);
    }
    return (tyd_wall){numbers[0], numbers[1], numbers[2], numbers[3]};
}

/* What it points to stays on the stack. */
static void read_level(options given, tyd_zone_def *def) {
    lua_State *L = given.L;
    size_t size = 1;
    if (option_push_as(given, "level", LUA_TSTRING)) def->level = lua_tolstring(L, -1, &size);
    if (def->level && (size == 0 || size > TYD_LEVEL_NAME_MAX || size != strlen(def->level)))
        vm_raise(L, "level is the name of a file, of up to %d bytes", TYD_LEVEL_NAME_MAX);
    if (option_push_as(given, "walls", LUA_TTABLE)) {
        size_t count = def->walls.count = lua_rawlen(L, -1);
        if (count > TYD_WALLS_MAX) vm_raise(L, "there may be %d walls at most", TYD_WALLS_MAX);
        tyd_wall *walls = lua_newuserdatauv(L, count * sizeof *walls, 0);
        for (size_t i = 0; i < count; lua_pop(L, 1), i++) {
            lua_rawgeti(L, -2, (lua_Integer)i + 1);
            walls[i] = wall_at(L, lua_gettop(L));
        }
        def->walls.items = walls;
    }
    if (def->pathfinder && (def->level || def->walls.count > 0))
        vm_raise(L, "a zone with a pathfinder can't have a level or walls too");
}

static tyd_zone_def zone_def_at(lua_State *L) {
    options given = options_at(L, 1, ZONE_OPTIONS, NULL);
    if (option_push(given, "map") == LUA_TSTRING)
        vm_raise(L, "map is a number for a pathfinder; a Tiled map or a mesh goes under level");
    tyd_zone_def def = {.name = option_name(given, "name"),
                        .half_size = option_length(given, "half_size", 0.001),
                        .cell_size = option_length(given, "cell_size", 0.25),
                        .sight_margin = option_length(given, "sight_margin", 0),
                        .step = option_period(given, "step", 0.001),
                        .pathfinder = option_name(given, "pathfinder"),
                        .map = (uint64_t)option_integer(given, "map", INT64_MIN, INT64_MAX),
                        .linger = option_duration(given, "linger"),
                        .heal_threat = option_length(given, "heal_threat", 0),
                        .attack_period = option_period(given, "attack_period", 0.01),
                        .chase_period = option_period(given, "chase_period", 0.01),
                        .wander_period = option_period(given, "wander_period", 0.01),
                        .sight_limit = (uint64_t)option_integer(given, "sight_limit", 1, INT64_MAX),
                        .view_period = option_duration(given, "view_period"),
                        .view_bytes =
                            (uint64_t)option_integer(given, "view_bytes", 1 << 10, 1 << 20),
                        .core = option_count(given, "core"),
                        .by_load = option_flag(given, "by_load")};
    read_level(given, &def);
    if (option_push(given, "core") != LUA_TNIL) def.place = TYD_ON_CORE;
    if (option_push(given, "key") != LUA_TNIL) {
        def.place = TYD_BY_KEY;
        def.key = argument_key(L, lua_gettop(L));
    }
    option_push(given, "argument");
    def.argument = argument_of_spawn(L, TYD_ZONE_TYPE);
    return def;
}

static int push_zone(lua_State *L, bool reuses) {
    game_require(L);
    tyd_zone_def def = zone_def_at(L);
    if (reuses && !def.name) vm_raise(L, "zone.open needs a name");
    tyd_actor zone;
    tyd_status status = (reuses ? tyd_zone_open : tyd_zone_spawn)(ctx_of(L), &def, &zone);
    if (status == TYD_NOT_FOUND && def.pathfinder)
        vm_raise(L, "no module has the pathfinder \"%s\"", def.pathfinder);
    status_check(L, status, reuses ? "zone.open" : "zone.spawn");
    return push_id(L, zone.bits);
}

static int spawn(lua_State *L) {
    return push_zone(L, false);
}

static int open_named(lua_State *L) {
    return push_zone(L, true);
}

static int units_near(lua_State *L) {
    static const char *const choices[] = {"players", "monsters", "everyone", NULL};
    tyd_ctx *ctx = ctx_of(L);
    tyd_actor zone = argument_actor(L, 1), few[NEAR_ON_STACK], *found = few;
    tyd_point centre = point_at(L, 2, "the centre");
    double radius = number_at(L, 3, "the radius", 0, __builtin_inf());
    tyd_who who = (tyd_who)(TYD_PLAYERS + luaL_checkoption(L, 4, "everyone", choices));
    size_t count = tyd_zone_units_near(ctx, zone, who, centre, radius, few, COUNT_OF(few));
    if (count == 0) game_require(L);
    if (count > COUNT_OF(few)) {
        found = lua_newuserdatauv(L, count * sizeof *found, 0);
        tyd_zone_units_near(ctx, zone, who, centre, radius, found, count);
    }
    push_ids(L, found, count);
    return 1;
}

static int distance(lua_State *L) {
    tyd_point from = point_at(L, 1, "the first argument");
    lua_pushnumber(L, tyd_distance(from, point_at(L, 2, "the second argument")));
    return 1;
}

typedef struct {
    const tyd_path_query *query;
    tyd_point *waypoint;
} search;

static tyd_status call_pathfinder(lua_State *L, struct run *run, void *data) {
    const search *self = data;
    const tyd_path_query *query = self->query;
    run->function = query->pathfinder;
    run->subject = query;
    run->type = NULL; /* the running actor may be any on the core */
    if (!export_push(L, run, PATHFINDER, query->pathfinder)) return TYD_NOT_FOUND;
    lua_createtable(L, 0, 5);
    set_id_field(L, "zone", query->zone.bits);
    put_integer(L, "map", (int64_t)query->map);
    set_id_field(L, "unit", query->unit.bits);
    put_point(L, "from", query->from);
    put_point(L, "to", query->to);
    lua_call(L, 1, 1);
    if (!lua_toboolean(L, -1)) return TYD_NOT_FOUND;
    const char *what = lua_pushfstring(L, "the result of the pathfinder \"%s\"", query->pathfinder);
    *self->waypoint = point_at(L, -2, what);
    return TYD_OK;
}

static bool next_waypoint(tyd_ctx *ctx, const tyd_path_query *query, tyd_point *waypoint) {
    return run_lua(ctx, call_pathfinder, &(search){query, waypoint}) == TYD_OK;
}

static void read_pathfinder(lua_State *L, struct lua_build *build, void *def) {
    *(tyd_pathfinder_def *)def = (tyd_pathfinder_def){next_waypoint};
}

static void describe_pathfinders(lua_State *L, struct lua_build *build, int declared) {
    exports_describe(L, build, declared, PATHFINDER, sizeof(tyd_pathfinder_def), read_pathfinder);
}

static int declare_pathfinder(lua_State *L) {
    return export_declare(L, PATHFINDER, LUA_TFUNCTION);
}

static void open_zones(lua_State *L) {
    api_add(L, "zone",
            (luaL_Reg[]){{"spawn", spawn}, {"open", open_named}, {"units_near", units_near}, {0}});
    api_add(L, NULL, (luaL_Reg[]){{"distance", distance}, {"pathfinder", declare_pathfinder}, {0}});
}

const struct lua_binding zone_binding = {.open = open_zones, .describe = describe_pathfinders};

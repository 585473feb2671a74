/* Asking a level: lines, free places, heights and paths. */
#include "game/bindings.h"
#include "game/calls.h"

static const tyd_unit *placed_unit_at(lua_State *L, int index) {
    const tyd_unit *unit = unit_at(L, index);
    return tyd_unit_zone(unit).bits ? unit : NULL;
}

static int height(lua_State *L) {
    const tyd_unit *unit = placed_unit_at(L, 1);
    unit ? lua_pushnumber(L, tyd_unit_height(ctx_of(L), unit)) : lua_pushnil(L);
    return 1;
}

static int path(lua_State *L) {
    const tyd_unit *unit = placed_unit_at(L, 1);
    if (!unit) return lua_pushnil(L), 1;
    size_t count = tyd_unit_path(unit, NULL, 0);
    tyd_point *found = lua_newuserdatauv(L, count * sizeof *found, 0);
    tyd_unit_path(unit, found, count);
    lua_createtable(L, (int)count, 0);
    for (size_t i = 0; i < count; i++) {
        push_point(L, found[i]);
        put_last(L);
    }
    return 1;
}

static int unit_has_line(lua_State *L) {
    luaL_checkany(L, 2);
    lua_pushboolean(L, tyd_unit_has_line(ctx_of(L), unit_at(L, 1), unit_at(L, 2)));
    return 1;
}

static int unit_has_line_to(lua_State *L) {
    tyd_point point = point_at(L, 2, "the point");
    lua_pushboolean(L, tyd_unit_has_line_to(ctx_of(L), unit_at(L, 1), point));
    return 1;
}

static int zone_has_line(lua_State *L) {
    tyd_actor zone = argument_actor(L, 1);
    tyd_point from = point_at(L, 2, "the first point"), to = point_at(L, 3, "the second point");
    lua_pushboolean(L, tyd_zone_has_line(ctx_of(L), zone, from, to));
    return 1;
}

static int nearest_free(lua_State *L) {
    tyd_actor zone = argument_actor(L, 1);
    tyd_point found, wanted = point_at(L, 2, "the point");
    tyd_status status = tyd_zone_nearest_free(ctx_of(L), zone, wanted, &found);
    if (status == TYD_INVALID) vm_raise(L, "zone.nearest_free: the point is outside the zone");
    status == TYD_OK ? push_point(L, found) : lua_pushnil(L);
    return 1;
}

static void open_levels(lua_State *L) {
    api_add(L, "unit",
            (luaL_Reg[]){{"height", height},
                         {"path", path},
                         {"has_line", unit_has_line},
                         {"has_line_to", unit_has_line_to},
                         {0}});
    api_add(L, "zone",
            (luaL_Reg[]){{"has_line", zone_has_line}, {"nearest_free", nearest_free}, {0}});
}

const struct lua_binding level_binding = {.open = open_levels};

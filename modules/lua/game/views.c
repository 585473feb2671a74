/* Who matters to a unit, and what clients are told of it. */
#include <tickyard/view.h>

#include "game/bindings.h"
#include "game/calls.h"

static int set_party(lua_State *L) {
    tyd_actor unit = argument_actor(L, 1);
    return order_outcome(L, tyd_unit_set_party(order_context(L), unit, argument_key(L, 2)),
                         "unit.set_party", "the unit is in no zone");
}

static int set_target(lua_State *L) {
    tyd_actor unit = argument_actor(L, 1);
    tyd_actor target = lua_isnoneornil(L, 2) ? (tyd_actor){0} : argument_actor(L, 2);
    return order_outcome(L, tyd_unit_set_target(order_context(L), unit, target), "unit.set_target",
                         "the unit is in no zone, or is a monster");
}

static int bind_client(lua_State *L) {
    tyd_actor unit = argument_actor(L, 1);
    tyd_client client = {argument_id(L, 2)};
    return order_outcome(L, tyd_unit_bind(order_context(L), unit, client), "unit.bind",
                         "the unit is no player");
}

static int unbind_client(lua_State *L) {
    tyd_actor unit = argument_actor(L, 1);
    tyd_client client = {argument_id(L, 2)};
    return order_outcome(L, tyd_unit_unbind(order_context(L), unit, client), "unit.unbind", NULL);
}

static int show(lua_State *L) {
    tyd_actor unit = argument_actor(L, 1);
    luaL_checktype(L, 2, LUA_TSTRING);
    subject about =
        argument_subject(L, 2, &run_of(L)->build->unit_fields, "message of unit_fields");
    tyd_bytes message = argument_body(L, 3, about);
    return order_outcome(L, tyd_unit_show_encoded(order_context(L), unit, about.method, message),
                         "unit.show", NULL);
}

static int party(lua_State *L) {
    return push_id(L, tyd_unit_party(unit_at(L, 1)));
}

static int target(lua_State *L) {
    return push_id(L, tyd_unit_target(unit_at(L, 1)).bits);
}

static int client(lua_State *L) {
    return push_id(L, tyd_unit_client(unit_at(L, 1)).bits);
}

static void open_views(lua_State *L) {
    static const luaL_Reg functions[] = {{"set_party", set_party},
                                         {"set_target", set_target},
                                         {"bind", bind_client},
                                         {"unbind", unbind_client},
                                         {"show", show},
                                         {"party", party},
                                         {"target", target},
                                         {"client", client},
                                         {0}};
    api_add(L, "unit", functions);
}

const struct lua_binding view_binding = {.open = open_views};

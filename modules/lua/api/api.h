/* The table `tickyard`, in parts, and what those have in common. */
#pragma once

#include "load/options.h"
#include "run/errors.h"
#include "run/run.h"

extern const struct lua_binding actor_binding, client_binding, context_binding, declaration_binding,
    event_binding, message_binding, route_binding, store_binding, timer_binding;

/* Adds functions to the table on the top of the stack, or with a `name`, to a new one in that. */
static inline void api_add(lua_State *L, const char *name, const luaL_Reg *functions) {
    if (name) luaL_getsubtable(L, -1, name);
    luaL_setfuncs(L, functions, 0);
    if (name) lua_pop(L, 1);
}

/* An id is an integer, and none is nil. Returns 1. */
static inline int push_id(lua_State *L, uint64_t id) {
    id ? lua_pushinteger(L, (lua_Integer)id) : lua_pushnil(L);
    return 1;
}

/* A float would have lost some of its bits. */
static inline uint64_t argument_id(lua_State *L, int index) {
    luaL_argexpected(L, lua_isinteger(L, index), index, "an id");
    return (uint64_t)lua_tointeger(L, index);
}

static inline void set_id_field(lua_State *L, const char *name, uint64_t id) {
    push_id(L, id);
    lua_setfield(L, -2, name);
}

/* The basic functions that differ from the stock ones. Lua turns hooks off in a finalizer and in a
 * hook, so no script may run in either. */
#include "library/basics.h"

#include <string.h>

#include "library/identity.h"
#include "library/support.h"

enum { STEPS_IN_PRINT = 100 };

static int call_with_stack(lua_State *L) {
    vm_check_stack(L);
    return call_stock(L);
}

/* A message handler runs where the error is raised, and the budget's is raised in a hook. */
static int handle_message(lua_State *L) {
    if (vm_is_doomed(L) || spare_stack(L) < 0) return 1;
    lua_pushvalue(L, lua_upvalueindex(1));
    lua_insert(L, 1);
    lua_call(L, 1, 1);
    return 1;
}

/* The second upvalue is debug.traceback, which runs no script, and would show a frame of ours. */
static int call_with_handler(lua_State *L) {
    luaL_checktype(L, 2, LUA_TFUNCTION);
    if (!lua_rawequal(L, 2, lua_upvalueindex(2))) {
        lua_pushvalue(L, 2);
        lua_pushcclosure(L, handle_message, 1);
        lua_replace(L, 2);
    }
    return call_with_stack(L);
}

/* Lua looks for __gc only now, so one that is added later does nothing. */
static int set_metatable(lua_State *L) {
    if (lua_istable(L, 2)) {
        lua_pushliteral(L, "__gc");
        if (lua_rawget(L, 2) != LUA_TNIL)
            return luaL_error(L, "__gc is left out: nothing could stop it. Use __close");
        lua_pop(L, 1);
    }
    return call_stock(L);
}

/* The size of a heap depends on where hashes have collided, so a replay must not see it. */
static int count_garbage(lua_State *L) {
    const char *option = luaL_optstring(L, 1, "collect");
    if (strcmp(option, "count") != 0) {
        return luaL_error(
            L, "collectgarbage(\"%s\") is left out: the server collects between steps", option);
    }
    const struct vm *vm = vm_of(L);
    lua_pushnumber(L, vm->def.is_replayed ? 0 : (lua_Number)vm->heap.bytes / 1024);
    return 1;
}

static int print(lua_State *L) {
    vm_check_stack(L);
    int count = lua_gettop(L);
    luaL_Buffer line;
    luaL_buffinit(L, &line);
    for (int i = 1; i <= count; i++) {
        if (i > 1) luaL_addchar(&line, '\t');
        library_push_text(L, i);
        luaL_addvalue(&line);
        spend(L, 1);
    }
    spend(L, STEPS_IN_PRINT + luaL_bufflen(&line));
    luaL_pushresult(&line);
    host_of(L)->print(L, lua_tostring(L, -1), lua_rawlen(L, -1));
    return 0;
}

static int to_string(lua_State *L) {
    vm_check_stack(L);
    luaL_checkany(L, 1);
    library_push_text(L, 1);
    return 1;
}

void library_amend_basics(lua_State *L, const struct library_host *host) {
    static const luaL_Reg functions[] = {
        {"collectgarbage", count_garbage}, {"pcall", call_with_stack}, {"print", print},
        {"setmetatable", set_metatable},   {"tostring", to_string},    {NULL, NULL},
    };
    library_replace(L, functions, host);

    lua_getfield(L, -1, "xpcall");
    lua_getfield(L, -2, "debug");
    lua_getfield(L, -1, "traceback");
    lua_remove(L, -2);
    lua_pushcclosure(L, call_with_handler, 2);
    lua_setfield(L, -2, "xpcall");
}

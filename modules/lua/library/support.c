/* Helps to build the library's tables. */
#include "library/support.h"

void library_replace(lua_State *L, const luaL_Reg *functions, const struct library_host *host) {
    for (; functions->name; functions++) {
        lua_getfield(L, -1, functions->name);
        lua_pushlightuserdata(L, (void *)host);
        lua_pushcclosure(L, functions->func, 2);
        lua_setfield(L, -2, functions->name);
    }
}

void library_push_weak_keyed(lua_State *L) {
    lua_newtable(L);
    lua_createtable(L, 0, 1);
    lua_pushliteral(L, "k");
    lua_setfield(L, -2, "__mode");
    lua_setmetatable(L, -2);
}

/* Puts the library together. */
#include "library/library.h"

#include <lualib.h>

void library_push(lua_State *L, const struct library_host *host) {
    static const luaL_Reg libraries[] = {
        {"coroutine", luaopen_coroutine}, {"math", luaopen_math}, {"string", luaopen_string},
        {"table", luaopen_table},         {"utf8", luaopen_utf8},
    };
    static const char *const absent[] = {"_G", "dofile", "load", "loadfile", "warn"};

    /* The basic functions go into whatever table has the globals. */
    lua_newtable(L);
    lua_pushglobaltable(L);
    lua_pushvalue(L, -2);
    lua_rawseti(L, LUA_REGISTRYINDEX, LUA_RIDX_GLOBALS);
    lua_pushcfunction(L, luaopen_base);
    lua_call(L, 0, 0);
    lua_rawseti(L, LUA_REGISTRYINDEX, LUA_RIDX_GLOBALS);

    for (size_t i = 0; i < COUNT_OF(libraries); i++) {
        lua_pushcfunction(L, libraries[i].func);
        lua_call(L, 0, 1);
        lua_setfield(L, -2, libraries[i].name);
    }
    for (size_t i = 0; i < COUNT_OF(absent); i++) {
        lua_pushnil(L);
        lua_setfield(L, -2, absent[i]);
    }
}

const char *library_why_absent(const char *name) {
    return NULL;
}

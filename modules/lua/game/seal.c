/* A sealed table is empty, and its metatable's `__index` has the contents. */
#include "game/seal.h"

#include "codec/plain.h"
#include "run/state.h"

static int push_contents(lua_State *L) {
    luaL_getmetafield(L, 1, "__index");
    return 1;
}

static int length(lua_State *L) {
    push_contents(L);
    lua_pushinteger(L, (lua_Integer)lua_rawlen(L, -1));
    return 1;
}

/* The library's own `next` keeps to a simulation's order. */
static int pairs(lua_State *L) {
    push_kept(L, KEPT_LIBRARY);
    lua_getfield(L, -1, "next");
    push_contents(L);
    return 2;
}

static int refuse_change(lua_State *L) {
    vm_raise(L, "a table's row can't be changed; copy what you need from it");
}

void seal(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"__len", length}, {"__pairs", pairs}, {"__newindex", refuse_change}, {0}};
    lua_newtable(L);
    lua_createtable(L, 0, 6);
    luaL_setfuncs(L, functions, 0);
    lua_pushcfunction(L, push_contents);
    lua_rawsetp(L, -2, &codec_stand_in);
    lua_pushboolean(L, false);
    lua_setfield(L, -2, "__metatable");
    lua_rotate(L, -3, -1);
    lua_setfield(L, -2, "__index");
    lua_setmetatable(L, -2);
}

/* math.random, from the host's numbers. */
#include "library/random.h"

#include "library/support.h"

/* From 0 to `most`. A draw that is too large is dropped, so that none is more likely. */
static uint64_t draw_up_to(lua_State *L, uint64_t most) {
    uint64_t mask = most > 0 ? UINT64_MAX >> __builtin_clzll(most) : 0;
    for (;;) {
        uint64_t draw = host_of(L)->random(L) & mask;
        if (draw <= most) return draw;
        spend(L, 1);
    }
}

static int draw(lua_State *L) {
    int count = lua_gettop(L);
    if (count > 2) return luaL_error(L, "wrong number of arguments");
    if (count == 0) {
        lua_pushnumber(L, (lua_Number)(host_of(L)->random(L) >> 11) * 0x1p-53);
        return 1;
    }
    lua_Integer low = count == 2 ? luaL_checkinteger(L, 1) : 1, high = luaL_checkinteger(L, count);
    if (count == 1 && high == 0) {
        low = LUA_MININTEGER;
        high = LUA_MAXINTEGER;
    }
    luaL_argcheck(L, low <= high, count, "interval is empty");
    lua_Unsigned offset = draw_up_to(L, (uint64_t)high - (uint64_t)low);
    lua_pushinteger(L, (lua_Integer)((lua_Unsigned)low + offset));
    return 1;
}

void library_amend_math(lua_State *L, const struct library_host *host) {
    library_replace(L, (const luaL_Reg[]){{"random", draw}, {NULL, NULL}}, host);
}

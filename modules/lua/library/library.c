/* Puts the library together, from the stock one and what replaces parts of it. */
#include "library/library.h"

#include <lualib.h>

#include "library/basics.h"
#include "library/coroutines.h"
#include "library/dates.h"
#include "library/order.h"
#include "library/random.h"
#include "library/strings.h"
#include "library/tables.h"

static void push_stock(lua_State *L, lua_CFunction open) {
    lua_pushcfunction(L, open);
    lua_call(L, 0, 1);
}

/* The basic functions go into whichever table has the globals. */
static void push_stock_basics(lua_State *L) {
    lua_pushglobaltable(L);
    lua_newtable(L);
    lua_rawseti(L, LUA_REGISTRYINDEX, LUA_RIDX_GLOBALS);
    push_stock(L, luaopen_base);
    lua_insert(L, -2);
    lua_rawseti(L, LUA_REGISTRYINDEX, LUA_RIDX_GLOBALS);
    lua_pushnil(L);
    lua_setfield(L, -2, LUA_GNAME);
}

static void push_debug(lua_State *L) {
    lua_newtable(L);
    push_stock(L, luaopen_debug);
    lua_getfield(L, -1, "traceback");
    lua_setfield(L, -3, "traceback");
    lua_pop(L, 1);
}

void library_push(lua_State *L, const struct library_host *host) {
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    push_stock_basics(L);

    push_stock(L, luaopen_coroutine);
    library_amend_coroutine(L);
    lua_setfield(L, -2, "coroutine");

    push_debug(L);
    lua_setfield(L, -2, "debug");

    push_stock(L, luaopen_math);
    library_amend_math(L, host);
    lua_setfield(L, -2, "math");

    lua_newtable(L);
    library_fill_os(L, host);
    lua_setfield(L, -2, "os");

    push_stock(L, luaopen_string);
    library_amend_string(L);
    lua_setfield(L, -2, "string");

    push_stock(L, luaopen_table);
    library_amend_table(L);
    lua_setfield(L, -2, "table");

    push_stock(L, luaopen_utf8);
    lua_setfield(L, -2, "utf8");

    library_amend_basics(L, host);
    library_leave_out(L);
    if (vm_of(L)->def.is_replayed) library_order_traversals(L);
    library_seal_strings(L);
}

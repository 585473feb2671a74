/* The functions of `table` that loop. A range may be huge, and so may the length of even a small
 * table, so they spend as they go. */
#include "library/tables.h"

#include <limits.h>

#include "library/sort.h"
#include "library/support.h"

static void check_metamethod(lua_State *L, int index, const char *name) {
    if (luaL_getmetafield(L, index, name) == LUA_TNIL) luaL_checktype(L, index, LUA_TTABLE);
    lua_pop(L, 1);
}

/* It may be anything that has the metamethod. */
static void check_table(lua_State *L, int index, const char *metamethod) {
    if (!lua_istable(L, index)) check_metamethod(L, index, metamethod);
}

/* The length of the list that is the first argument. */
static lua_Integer check_list(lua_State *L, bool is_written) {
    vm_check_stack(L);
    if (UNLIKELY(!lua_istable(L, 1))) {
        check_metamethod(L, 1, "__index");
        check_metamethod(L, 1, "__len");
        if (is_written) check_metamethod(L, 1, "__newindex");
    }
    return luaL_len(L, 1);
}

/* As Lua's own sum, it wraps round. */
static lua_Integer add(lua_Integer a, lua_Integer b) {
    return (lua_Integer)((lua_Unsigned)a + (lua_Unsigned)b);
}

/* Copies an element of the first argument. */
static void copy(lua_State *L, lua_Integer from, int target, lua_Integer to) {
    spend(L, 1);
    lua_geti(L, 1, from);
    lua_seti(L, target, to);
}

static int insert(lua_State *L) {
    lua_Integer end = add(check_list(L, true), 1), place = end;
    if (lua_gettop(L) == 3) {
        place = luaL_checkinteger(L, 2);
        luaL_argcheck(L, (lua_Unsigned)place - 1 < (lua_Unsigned)end, 2, "position out of bounds");
        for (lua_Integer to = end; to > place; to--) copy(L, to - 1, 1, to);
    } else if (lua_gettop(L) != 2) {
        return luaL_error(L, "wrong number of arguments to 'insert'");
    }
    lua_seti(L, 1, place);
    return 0;
}

static int remove_element(lua_State *L) {
    lua_Integer length = check_list(L, true), place = luaL_optinteger(L, 2, length);
    luaL_argcheck(L, place == length || (lua_Unsigned)place - 1 <= (lua_Unsigned)length, 2,
                  "position out of bounds");
    lua_geti(L, 1, place);
    for (; place < length; place++) copy(L, place + 1, 1, place);
    lua_pushnil(L);
    lua_seti(L, 1, place);
    return 1;
}

static int move(lua_State *L) {
    vm_check_stack(L);
    lua_Integer first = luaL_checkinteger(L, 2), last = luaL_checkinteger(L, 3);
    lua_Integer to = luaL_checkinteger(L, 4);
    int target = lua_isnoneornil(L, 5) ? 1 : 5;
    check_table(L, 1, "__index");
    check_table(L, target, "__newindex");
    if (first <= last) {
        lua_Unsigned span = (lua_Unsigned)last - (lua_Unsigned)first;
        luaL_argcheck(L, span < LUA_MAXINTEGER, 3, "too many elements to move");
        lua_Integer most = (lua_Integer)span;
        luaL_argcheck(L, to <= LUA_MAXINTEGER - most, 4, "destination wrap around");
        bool is_backward = to > first && to <= last && lua_compare(L, 1, target, LUA_OPEQ);
        for (lua_Integer i = 0; i <= most; i++) {
            lua_Integer offset = is_backward ? most - i : i;
            copy(L, first + offset, target, to + offset);
        }
    }
    lua_pushvalue(L, target);
    return 1;
}

static int concat(lua_State *L) {
    lua_Integer length = check_list(L, false);
    size_t separator_size;
    const char *separator = luaL_optlstring(L, 2, "", &separator_size);
    lua_Integer first = luaL_optinteger(L, 3, 1), last = luaL_optinteger(L, 4, length);
    luaL_Buffer text;
    luaL_buffinit(L, &text);
    for (lua_Integer i = first; i <= last; i++) {
        spend(L, 1);
        lua_geti(L, 1, i);
        if (!lua_isstring(L, -1)) {
            return luaL_error(L, "invalid value (%s) at index %I in table for 'concat'",
                              luaL_typename(L, -1), i);
        }
        luaL_addvalue(&text);
        if (i == last) break;
        luaL_addlstring(&text, separator, separator_size);
    }
    luaL_pushresult(&text);
    return 1;
}

static int unpack(lua_State *L) {
    vm_check_stack(L);
    lua_Integer first = luaL_optinteger(L, 2, 1);
    lua_Integer last = lua_isnoneornil(L, 3) ? luaL_len(L, 1) : luaL_checkinteger(L, 3);
    if (first > last) return 0;
    lua_Unsigned span = (lua_Unsigned)last - (lua_Unsigned)first;
    if (span >= INT_MAX || !lua_checkstack(L, (int)span + 1))
        return luaL_error(L, "too many results to unpack");
    for (int i = 0; i <= (int)span; i++) {
        spend(L, 1);
        lua_geti(L, 1, first + i);
    }
    return (int)span + 1;
}

static int sort(lua_State *L) {
    library_sort(L, check_list(L, true));
    return 0;
}

void library_amend_table(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"concat", concat}, {"insert", insert}, {"move", move}, {"remove", remove_element},
        {"sort", sort},     {"unpack", unpack}, {NULL, NULL},
    };
    luaL_setfuncs(L, functions, 0);
}

/* tickyard.table, and the methods of what it gives. */
#include "game/bindings.h"
#include "game/calls.h"
#include "game/columns.h"
#include "game/rows.h"

static int find(lua_State *L) {
    table_view view = rows_view(L, 1);
    const void *row = NULL;
    if (lua_type(L, 2) == LUA_TSTRING) {
        tyd_bytes key = argument_bytes(L, 2);
        if (strlen(key.data) == key.size) row = tyd_table_find(view.table, key.data);
    } else if (!lua_isnoneornil(L, 2)) {
        row = tyd_table_find_integer(view.table, luaL_checkinteger(L, 2));
    }
    rows_push(L, 1, view, row);
    return 1;
}

static int row_at(lua_State *L) {
    table_view view = rows_view(L, 1);
    rows_push(L, 1, view, tyd_table_row(view.table, (size_t)luaL_checkinteger(L, 2) - 1));
    return 1;
}

static int count(lua_State *L) {
    lua_pushinteger(L, (lua_Integer)tyd_table_count(rows_view(L, 1).table));
    return 1;
}

static int next_row(lua_State *L) {
    table_view view = rows_view(L, 1);
    size_t index = (size_t)luaL_checkinteger(L, 2);
    if (index >= tyd_table_count(view.table)) return 0;
    lua_pushinteger(L, (lua_Integer)index + 1);
    rows_push(L, 1, view, tyd_table_row(view.table, index));
    return 2;
}

static int rows(lua_State *L) {
    rows_view(L, 1);
    lua_pushcfunction(L, next_row);
    lua_pushvalue(L, 1);
    lua_pushinteger(L, 0);
    return 3;
}

static int load(lua_State *L) {
    tyd_table_source source = {rows_view(L, 1).name, .text = argument_bytes(L, 2)};
    game_check(L, tyd_tables_load(ctx_of(L), &source, 1), source.table,
               "the text has faults, which the log lists");
    return 0;
}

static int get_table(lua_State *L) {
    const char *name = name_at(L, 1, "the first argument");
    if (!lua_isnoneornil(L, 2)) export_declare(L, "table", LUA_TTABLE);
    rows_push_handle(L, name);
    return 1;
}

static void open_tables(lua_State *L) {
    static const luaL_Reg methods[] = {{"find", find}, {"row", row_at}, {"count", count},
                                       {"rows", rows}, {"load", load},  {0}};
    if (luaL_newmetatable(L, TABLE_HANDLE)) {
        put_name(L, "__metatable", TABLE_HANDLE);
        luaL_newlib(L, methods);
        lua_setfield(L, -2, "__index");
    }
    lua_pop(L, 1);
    api_add(L, NULL, (luaL_Reg[]){{"table", get_table}, {0}});
}

static void describe_tables(lua_State *L, struct lua_build *build, int declared) {
    exports_describe(L, build, declared, "table", sizeof(tyd_table_def), columns_read);
}

const struct lua_binding table_binding = {.open = open_tables, .describe = describe_tables};

/* Copies rows into Lua, and keeps the copies until their table or its columns are replaced. */
#include "game/rows.h"

#include <math.h>

#include "common/input/words.h"
#include "common/spelling.h"
#include "game/calls.h"
#include "game/seal.h"
#include "table/field.h"
#include "table/table.h"

/* A handle's pointers are only compared, as what they led to may have been freed. */
typedef struct {
    size_t export; /* an index, or SIZE_MAX */
    const tyd_table *table;
    uint64_t edition;
    const tyd_column_def *columns;
    size_t column_count;
    char name[];
} handle;

/* A handle's user values. */
enum { COPIES = 1, FIELD_NAMES, FIELDS_METATABLE, USER_VALUES = FIELDS_METATABLE };

static const char handles_key;

void rows_push_handle(lua_State *L, const char *name) {
    if (lua_rawgetp(L, LUA_REGISTRYINDEX, &handles_key) == LUA_TNIL) {
        lua_newtable(L);
        lua_copy(L, -1, -2);
        lua_rawsetp(L, LUA_REGISTRYINDEX, &handles_key);
    }
    if (lua_getfield(L, -1, name) == LUA_TNIL) {
        handle *self = lua_newuserdatauv(L, sizeof *self + strlen(name) + 1, USER_VALUES);
        *self = (handle){.export = SIZE_MAX};
        memcpy(self->name, name, strlen(name) + 1);
        luaL_setmetatable(L, TABLE_HANDLE);
        lua_copy(L, -1, -2);
        lua_setfield(L, -3, name);
    }
    lua_remove(L, -2);
}

static bool is_table(const tyd_export *export) {
    return export && strcmp(export->def.kind, "table") == 0 &&
           export->def.size == sizeof(tyd_table_def);
}

/* One that is newer than the running code would not describe the rows which that sees. */
static const tyd_export *known_export(const tyd_ctx *ctx, size_t index) {
    return index < context_catalog(ctx)->export_count ? tyd_export_at(ctx, index) : NULL;
}

static const tyd_export *find_export(lua_State *L, handle *self) {
    const tyd_ctx *ctx = ctx_of(L);
    const tyd_export *each = known_export(ctx, self->export);
    if (LIKELY(is_table(each))) return each;
    game_require(L);
    spelling guess = {.typed = self->name};
    for (size_t i = 0; (each = known_export(ctx, i)); i++) {
        if (!is_table(each)) continue;
        spelling_consider(&guess, each->def.name);
        if (!words_match(each->def.name, self->name)) continue;
        self->export = i;
        return each;
    }
    vm_raise(L, "no module has the table \"%s\"%s%s%s", self->name, SUGGESTION(guess, ""));
}

table_view rows_view(lua_State *L, int index) {
    handle *self = luaL_checkudata(L, index, TABLE_HANDLE);
    const tyd_table_def *def = find_export(L, self)->def.value;
    return (table_view){self->name, tyd_table_get(ctx_of(L), self->name), def};
}

size_t rows_field_size(const char *column, tyd_column_kind kind) {
    size_t size = strlen(column), bare = size - strlen("_ms");
    bool has_unit = kind == TYD_COLUMN_MILLISECONDS && size > strlen("_ms") &&
                    strcmp(column + bare, "_ms") == 0;
    return has_unit ? bare : size;
}

/* A time keeps its whole name if another column has the short one. */
static void push_field_name(lua_State *L, const tyd_table_def *def, const tyd_column_def *column) {
    const char *name =
        lua_pushlstring(L, column->name, rows_field_size(column->name, column->kind));
    for (const tyd_column_def *other = def->columns.items;
         other < def->columns.items + def->columns.count; other++) {
        if (other == column || strcmp(other->name, name) != 0) continue;
        lua_pop(L, 1);
        lua_pushstring(L, column->name);
        return;
    }
}

/* A blank name is nil, but a field that no column has is a mistake. */
static int index_missing(lua_State *L) {
    lua_pushvalue(L, 2);
    if (lua_type(L, 2) != LUA_TSTRING || lua_rawget(L, lua_upvalueindex(1)) != LUA_TNIL) return 0;
    fail_for_field(L, lua_upvalueindex(1), lua_tostring(L, lua_upvalueindex(2)));
}

static void renew(lua_State *L, int index, table_view view) {
    handle *self = lua_touserdata(L, index);
    const tyd_table_def *def = view.def;
    if (LIKELY(self->table == view.table && self->edition == view.table->edition &&
               self->columns == def->columns.items && self->column_count == def->columns.count))
        return;
    self->table = NULL;
    lua_newtable(L);
    lua_setiuservalue(L, index, COPIES);
    lua_createtable(L, 0, 1);
    lua_newtable(L);
    lua_newtable(L);
    for (size_t i = 0; i < def->columns.count; i++) {
        push_field_name(L, def, &def->columns.items[i]);
        lua_pushvalue(L, -1);
        lua_rawseti(L, -3, (lua_Integer)i + 1);
        lua_pushboolean(L, true);
        lua_rawset(L, -4);
    }
    lua_setiuservalue(L, index, FIELD_NAMES);
    lua_pushfstring(L, "a row of \"%s\"", view.name);
    lua_pushcclosure(L, index_missing, 2);
    lua_setfield(L, -2, "__index");
    lua_setiuservalue(L, index, FIELDS_METATABLE);
    *self = (handle){self->export, view.table, view.table->edition, def->columns.items,
                     def->columns.count};
}

static void push_choice(lua_State *L, const char *choices, int position) {
    for (; position > 0 && strchr(choices, '|'); position--) choices = strchr(choices, '|') + 1;
    lua_pushlstring(L, choices, strcspn(choices, "|"));
}

/* A whole one is an integer, as a whole tyd_fixed is. */
static void push_double(lua_State *L, double value) {
    bool is_whole = fabs(value) <= 0x1p53 && value == (double)(lua_Integer)value;
    is_whole ? lua_pushinteger(L, (lua_Integer)value) : lua_pushnumber(L, value);
}

static void push_list(lua_State *L, tyd_column_kind kind, table_field field) {
    lua_createtable(L, (int)field.names.count, 0);
    for (size_t i = 0; i < field.names.count; i++) {
        if (kind == TYD_COLUMN_NAMES) lua_pushstring(L, field.names.items[i]);
        if (kind == TYD_COLUMN_INTEGERS) lua_pushinteger(L, field.integers.items[i]);
        if (kind == TYD_COLUMN_DOUBLES) push_double(L, field.doubles.items[i]);
        put_last(L);
    }
    seal(L);
}

static void push_cell(lua_State *L, const tyd_column_def *column, const void *row) {
    table_field field = table_field_of(column, row);
    switch (column->kind) {
    case TYD_COLUMN_TEXT: lua_pushstring(L, field.text); break;
    case TYD_COLUMN_NAME: lua_pushstring(L, field.text[0] ? field.text : NULL); break;
    case TYD_COLUMN_INTEGER: lua_pushinteger(L, field.integer); break;
    case TYD_COLUMN_FIXED: push_fixed(L, field.integer); break;
    case TYD_COLUMN_MILLISECONDS: push_seconds(L, field.integer); break;
    case TYD_COLUMN_BOOLEAN: lua_pushboolean(L, field.truth); break;
    case TYD_COLUMN_CHOICE: push_choice(L, column->choices, (int)field.integer); break;
    case TYD_COLUMN_DOUBLE: push_double(L, field.real); break;
    case TYD_COLUMN_NAMES:
    case TYD_COLUMN_INTEGERS:
    case TYD_COLUMN_DOUBLES: push_list(L, column->kind, field); break;
    }
}

static void push_copy(lua_State *L, int index, const tyd_table_def *def, const char *row) {
    lua_getiuservalue(L, index, FIELD_NAMES);
    lua_createtable(L, 0, (int)def->columns.count);
    for (size_t i = 0; i < def->columns.count; i++) {
        lua_rawgeti(L, -2, (lua_Integer)i + 1);
        push_cell(L, &def->columns.items[i], row);
        lua_rawset(L, -3);
    }
    lua_remove(L, -2);
    lua_getiuservalue(L, index, FIELDS_METATABLE);
    lua_setmetatable(L, -2);
    seal(L);
}

void rows_push(lua_State *L, int index, table_view view, const void *row) {
    if (!row) {
        lua_pushnil(L);
        return;
    }
    renew(L, index, view);
    lua_getiuservalue(L, index, COPIES);
    if (lua_rawgetp(L, -1, row) == LUA_TNIL) {
        push_copy(L, index, view.def, row);
        lua_copy(L, -1, -2);
        lua_rawsetp(L, -3, row);
    }
    lua_remove(L, -2);
}

void rows_push_monster(lua_State *L, const tyd_monster_row *row) {
    rows_push_handle(L, "monsters");
    int index = lua_gettop(L);
    table_view view = rows_view(L, index);
    if (!row || tyd_table_find(view.table, row->name) == row) {
        rows_push(L, index, view, row);
    } else {
        renew(L, index, view);
        push_copy(L, index, view.def, (const char *)row);
    }
    lua_remove(L, index);
}

/* Reads a table's columns, and lays out its rows. */
#include "game/columns.h"

#include <math.h>

#include "game/rows.h"

#define COLUMN_OPTIONS "name kind required default min max choices table export_kind column"
#define KINDS "text name names integer number duration boolean choice"

/* In the order of KINDS, which is that of tyd_column_kind. */
static const size_t field_sizes[] = {sizeof(char *),  sizeof(char *),    sizeof(tyd_names),
                                     sizeof(int64_t), sizeof(tyd_fixed), sizeof(tyd_duration),
                                     sizeof(bool),    sizeof(int)};

/* A list of names as a cell has it, or NULL. */
static const char *option_names(struct lua_build *build, options given, const char *name) {
    lua_State *L = given.L;
    size_t count = option_push_list(given, name);
    const char *joined = NULL;
    for (size_t i = 0; i < count; i++, lua_pop(L, 1)) {
        if (lua_rawgeti(L, -1, (lua_Integer)i + 1) != LUA_TSTRING ||
            strchr(lua_tostring(L, -1), '|'))
            options_fail(given, "%s takes a list of names", name);
        joined = schema_format(&build->protos, "%s%s%s", joined ? joined : "", joined ? "|" : "",
                               lua_tostring(L, -1));
    }
    return joined;
}

/* In the field's own unit. */
static int64_t option_value(options given, const char *name, tyd_column_kind kind) {
    if (kind == TYD_COLUMN_INTEGER) return option_integer(given, name, -INT64_MAX, INT64_MAX);
    if (kind != TYD_COLUMN_FIXED && kind != TYD_COLUMN_MILLISECONDS)
        options_fail(given, "only an integer, a number or a duration has a %s", name);
    double number = option_number(given, name), most = kind == TYD_COLUMN_FIXED ? 1e12 : 1e9;
    if (!(fabs(number) <= most))
        options_fail(given, "%s must be within %I of 0", name, (lua_Integer)most);
    return tyd_fixed_of(number) * (kind == TYD_COLUMN_FIXED ? 1 : TYD_MS(1));
}

/* As it would be typed in a cell. */
static const char *read_default(struct lua_build *build, options given, const tyd_column_def *def) {
    tyd_column_kind kind = def->kind;
    if (kind == TYD_COLUMN_NAMES) return option_names(build, given, "default");
    if (kind == TYD_COLUMN_BOOLEAN) return option_flag(given, "default") ? "true" : "false";
    if (kind == TYD_COLUMN_TEXT || kind == TYD_COLUMN_NAME || kind == TYD_COLUMN_CHOICE)
        return lua_build_keep(build, option_text(given, "default"));
    if (kind == TYD_COLUMN_MILLISECONDS && option_duration(given, "default") == TYD_FOREVER)
        return "never";
    long long value = option_value(given, "default", kind);
    if (kind == TYD_COLUMN_FIXED)
        return schema_format(&build->protos, "%s%lld.%03lld", value < 0 ? "-" : "",
                             llabs(value / TYD_FIXED(1)), llabs(value % TYD_FIXED(1)));
    return schema_format(&build->protos, "%lld",
                         value / (kind == TYD_COLUMN_INTEGER ? 1 : TYD_MS(1)));
}

static tyd_column_def column_of(struct lua_build *build, options given, bool is_key) {
    const char *name = option_text(given, "name");
    if (!name) options_fail(given, "it needs a name");
    tyd_column_def def = {.kind = (tyd_column_kind)option_choice(given, "kind", KINDS),
                          .is_required = option_flag(given, "required"),
                          .choices = option_names(build, given, "choices"),
                          .table = lua_build_keep(build, option_text(given, "table")),
                          .export_kind = lua_build_keep(build, option_text(given, "export_kind")),
                          .column = lua_build_keep(build, option_text(given, "column"))};
    bool is_name = is_key || def.table || def.export_kind || def.column;
    if (!option_text(given, "kind"))
        def.kind = is_name ? TYD_COLUMN_NAME : def.choices ? TYD_COLUMN_CHOICE : TYD_COLUMN_TEXT;
    def.name = schema_format(&build->protos, "%.*s%s", (int)rows_field_size(name, def.kind), name,
                             def.kind == TYD_COLUMN_MILLISECONDS ? "_ms" : "");
    def.size = field_sizes[def.kind];
    if (option_push(given, "min") != LUA_TNIL) def.min = option_value(given, "min", def.kind);
    if (option_push(given, "max") != LUA_TNIL) {
        def.max = option_value(given, "max", def.kind);
        if (def.max == 0) def.max = TYD_ZERO;
    }
    if (option_push(given, "default") != LUA_TNIL) def.fallback = read_default(build, given, &def);
    return def;
}

void columns_read(lua_State *L, struct lua_build *build, void *made) {
    options table = declaration_options(L, "value", "columns optional");
    tyd_table_def *def = made;
    def->is_optional = option_flag(table, "optional");
    def->columns.count = option_push_list(table, "columns");
    if (def->columns.count == 0) options_fail(table, "a table needs columns");
    tyd_column_def *columns = lua_build_take(build, def->columns.count, sizeof *columns);
    def->columns.items = columns;
    int list_index = lua_gettop(L);
    for (size_t i = 0; i < def->columns.count; i++, lua_settop(L, list_index)) {
        const char *where = lua_pushfstring(L, "%scolumn %d: ", table.place, (int)i + 1);
        lua_rawgeti(L, list_index, (lua_Integer)i + 1);
        columns[i] = column_of(build, options_at(L, -1, COLUMN_OPTIONS, where), i == 0);
        columns[i].offset = def->row_size;
        def->row_size += MAX(columns[i].size, sizeof(int64_t));
    }
}

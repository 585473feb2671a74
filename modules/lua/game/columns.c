/* Reads a table's columns, and lays out its rows. */
#include "game/columns.h"

#include <math.h>

#include "game/rows.h"

#define COLUMN_OPTIONS "name kind required default min max choices table export_kind column ship"
#define KINDS "text name names integer integers number numbers duration boolean choice"

/* In the order of KINDS. */
static const struct {
    tyd_column_kind kind;
    size_t size;
} fields[] = {
    {TYD_COLUMN_TEXT, sizeof(char *)},           {TYD_COLUMN_NAME, sizeof(char *)},
    {TYD_COLUMN_NAMES, sizeof(tyd_names)},       {TYD_COLUMN_INTEGER, sizeof(int64_t)},
    {TYD_COLUMN_INTEGERS, sizeof(tyd_integers)}, {TYD_COLUMN_DOUBLE, sizeof(double)},
    {TYD_COLUMN_DOUBLES, sizeof(tyd_doubles)},   {TYD_COLUMN_MILLISECONDS, sizeof(tyd_duration)},
    {TYD_COLUMN_BOOLEAN, sizeof(bool)},          {TYD_COLUMN_CHOICE, sizeof(int)},
};

static size_t size_of(tyd_column_kind kind) {
    size_t i = 0;
    while (fields[i].kind != kind) i++;
    return fields[i].size;
}

/* The number at the top of the stack, with all its digits and no point that a locale could change.
 */
static const char *number_text(struct lua_build *build, lua_State *L) {
    if (lua_isinteger(L, -1)) return schema_format(&build->protos, "%lld", lua_tointeger(L, -1));
    char *text = schema_format(&build->protos, "%.16e", lua_tonumber(L, -1));
    char *comma = strchr(text, ',');
    if (comma) *comma = '.';
    return text;
}

/* A list as a cell has it, or NULL. */
static const char *option_list(struct lua_build *build, options given, const char *name,
                               bool takes_numbers) {
    lua_State *L = given.L;
    size_t count = option_push_list(given, name);
    const char *joined = NULL;
    for (size_t i = 0; i < count; i++, lua_pop(L, 1)) {
        int type = lua_rawgeti(L, -1, (lua_Integer)i + 1);
        if (takes_numbers ? type != LUA_TNUMBER
                          : type != LUA_TSTRING || strchr(lua_tostring(L, -1), '|'))
            options_fail(given, "%s takes a list of %s", name, takes_numbers ? "numbers" : "names");
        joined = schema_format(&build->protos, "%s%s%s", joined ? joined : "", joined ? "|" : "",
                               takes_numbers ? number_text(build, L) : lua_tostring(L, -1));
    }
    return joined;
}

static bool has_integers(tyd_column_kind kind) {
    return kind == TYD_COLUMN_INTEGER || kind == TYD_COLUMN_INTEGERS;
}

/* In the unit of a column's `min` and `max`. */
static int64_t option_value(options given, const char *name, tyd_column_kind kind) {
    if (has_integers(kind)) return option_integer(given, name, -INT64_MAX, INT64_MAX);
    bool is_time = kind == TYD_COLUMN_MILLISECONDS;
    if (!is_time && kind != TYD_COLUMN_DOUBLE && kind != TYD_COLUMN_DOUBLES)
        options_fail(given, "only an integer, a number, a list of those or a duration has a %s",
                     name);
    double number = option_number(given, name), most = is_time ? 1e9 : 1e12;
    if (!(fabs(number) <= most))
        options_fail(given, "%s must be within %I of 0", name, (lua_Integer)most);
    if (is_time) return tyd_fixed_of(number) * TYD_MS(1);
    if (fabs(tyd_fixed_to_double(tyd_fixed_of(number)) - number) > fabs(number) * 1e-12)
        options_fail(given, "%s may have three decimals at most", name);
    return tyd_fixed_of(number);
}

/* As it would be typed in a cell. */
static const char *read_default(struct lua_build *build, options given, const tyd_column_def *def) {
    tyd_column_kind kind = def->kind;
    if (kind == TYD_COLUMN_NAMES || kind == TYD_COLUMN_INTEGERS || kind == TYD_COLUMN_DOUBLES)
        return option_list(build, given, "default", kind != TYD_COLUMN_NAMES);
    if (kind == TYD_COLUMN_BOOLEAN) return option_flag(given, "default") ? "true" : "false";
    if (kind == TYD_COLUMN_TEXT || kind == TYD_COLUMN_NAME || kind == TYD_COLUMN_CHOICE)
        return lua_build_keep(build, option_text(given, "default"));
    if (kind == TYD_COLUMN_MILLISECONDS && option_duration(given, "default") == TYD_FOREVER)
        return "never";
    if (kind == TYD_COLUMN_DOUBLE) {
        if (!isfinite(option_number(given, "default")))
            options_fail(given, "default must be finite");
        option_push(given, "default");
        return number_text(build, given.L);
    }
    long long value = option_value(given, "default", kind);
    return schema_format(&build->protos, "%lld",
                         value / (kind == TYD_COLUMN_INTEGER ? 1 : TYD_MS(1)));
}

static tyd_column_def column_of(struct lua_build *build, options given, bool is_key) {
    const char *name = option_text(given, "name");
    if (!name) options_fail(given, "it needs a name");
    tyd_column_kind kind = fields[option_choice(given, "kind", KINDS)].kind;
    tyd_column_def def = {.kind = kind,
                          .is_required = option_flag(given, "required"),
                          .choices = option_list(build, given, "choices", has_integers(kind)),
                          .table = lua_build_keep(build, option_text(given, "table")),
                          .export_kind = lua_build_keep(build, option_text(given, "export_kind")),
                          .column = lua_build_keep(build, option_text(given, "column"))};
    bool is_name = is_key || def.table || def.export_kind || def.column;
    if (!option_text(given, "kind"))
        def.kind = is_name ? TYD_COLUMN_NAME : def.choices ? TYD_COLUMN_CHOICE : TYD_COLUMN_TEXT;
    def.name = schema_format(&build->protos, "%.*s%s", (int)rows_field_size(name, def.kind), name,
                             def.kind == TYD_COLUMN_MILLISECONDS ? "_ms" : "");
    def.size = size_of(def.kind);
    if (option_push(given, "ship") != LUA_TNIL)
        def.shipping = option_flag(given, "ship") ? TYD_SHIP : TYD_SHIP_NEVER;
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

/* Reads the options of tickyard.module. */
#include "describe/module.h"

#include "api/declarations.h"
#include "describe/functions.h"
#include "describe/opcodes.h"
#include "describe/types.h"
#include "load/protos.h"
#include "run/handlers.h"

#define MODULE_OPTIONS                                                                            \
    "name version opcodes schemas imports refusals settings metrics login_gate on_start on_stop " \
    "on_reload"

/* A setting is its default, or a table. */
static void read_setting(struct lua_build *build, options module, const char *name, void *item) {
    lua_State *L = module.L;
    tyd_setting_def *def = item;
    def->name = name;
    options given = {.L = NULL};
    if (lua_istable(L, -1)) {
        given = options_at(L, -1, "kind default min max", module.place);
        option_push(given, "default");
    }
    def->kind = lua_isinteger(L, -1) ? TYD_INTEGER : lua_isboolean(L, -1) ? TYD_BOOLEAN : TYD_TEXT;
    if (def->kind == TYD_TEXT && !lua_isnil(L, -1) && lua_type(L, -1) != LUA_TSTRING)
        options_fail(module, "the setting \"%s\" is a string, an integer or a boolean", name);
    if (lua_isinteger(L, -1) && lua_tointeger(L, -1) < 0) def->min = INT64_MIN + 1;
    if (!lua_isnil(L, -1)) def->fallback = lua_build_keep(build, luaL_tolstring(L, -1, NULL));
    if (!given.L) return;
    if (option_text(given, "kind"))
        def->kind = (tyd_setting_kind)option_choice(given, "kind", "text integer boolean path");
    if (option_push(given, "min") != LUA_TNIL)
        def->min = option_integer(given, "min", INT64_MIN + 1, INT64_MAX);
    def->max = option_integer(given, "max", INT64_MIN + 1, INT64_MAX);
    if (def->max == 0 && option_push(given, "max") != LUA_TNIL) def->max = TYD_ZERO;
}

static void read_metric(struct lua_build *build, options module, const char *name, void *item) {
    static const tyd_metric_kind kinds[] = {TYD_COUNTER, TYD_GAUGE, TYD_HISTOGRAM};
    lua_State *L = module.L;
    options given = options_at(L, -1, "kind help bounds", module.place);
    tyd_metric_def *def = item;
    *def = (tyd_metric_def){name, lua_build_keep(build, option_text(given, "help")),
                            .kind = kinds[option_choice(given, "kind", "counter gauge histogram")]};
    if (!option_push_as(given, "bounds", LUA_TTABLE)) return;
    def->bounds.count = MIN(lua_rawlen(L, -1), TYD_BOUNDS_MAX + 1);
    int64_t *bounds = lua_build_take(build, def->bounds.count, sizeof *bounds);
    for (size_t i = 0; i < def->bounds.count; i++, lua_pop(L, 1)) {
        lua_rawgeti(L, -1, (lua_Integer)i + 1);
        if (!lua_isinteger(L, -1)) options_fail(module, "the bounds of \"%s\" are integers", name);
        bounds[i] = lua_tointeger(L, -1);
    }
    def->bounds.items = bounds;
}

/* An option that is a table by name becomes a list, in the order of those names. */
static void *
read_named(struct lua_build *build, options module, const char *option, size_t size, size_t *count,
           void (*read)(struct lua_build *build, options module, const char *name, void *item)) {
    lua_State *L = module.L;
    if (!option_push_as(module, option, LUA_TTABLE)) return NULL;
    int table = lua_gettop(L);
    size_t all;
    const char **names = describe_sorted_keys(L, build, count, &all);
    if (all != *count) options_fail(module, "give each of the %s by its name", option);
    char *items = lua_build_take(build, *count, size);
    for (size_t i = 0; i < *count; i++, lua_settop(L, table)) {
        lua_getfield(L, table, names[i]);
        read(build, module, names[i], items + i * size);
    }
    lua_pop(L, 1);
    return items;
}

static options push_module(lua_State *L, const struct lua_build *build, int declared) {
    if (lua_getfield(L, declared, "module") == LUA_TTABLE)
        return declaration_options(L, "value", MODULE_OPTIONS);
    const char *at = lua_pushfstring(L, "%s: ", build->sources[0].title + 1);
    lua_pushnil(L);
    return options_at(L, -1, "", at);
}

void describe_module(lua_State *L, struct lua_build *build, int declared,
                     const struct lua_build *earlier) {
    options module = push_module(L, build, declared);
    const char *name = lua_build_keep(build, option_text(module, "name"));
    tyd_module_def *def = &build->def;
    *def = (tyd_module_def)TYD_MODULE_DEF(.name = name ? name : def->name,
                                          .version =
                                              lua_build_keep(build, option_text(module, "version")),
                                          .on_start = handlers_start_module,
                                          .on_stop = handlers_stop_module,
                                          .on_reload = handlers_reload_module,
                                          .login_gate = option_flag(module, "login_gate"));
    def->settings.items = read_named(build, module, "settings", sizeof(tyd_setting_def),
                                     &def->settings.count, read_setting);
    def->metrics.items = read_named(build, module, "metrics", sizeof(tyd_metric_def),
                                    &def->metrics.count, read_metric);
    protos_read(build, module);
    opcodes_read(build, module);
    describe_types(L, build, declared, earlier);
    for (const struct lua_binding *const *each = build->bindings; *each; each++) {
        if ((*each)->describe) (*each)->describe(L, build, declared);
    }
}

/* Declares, describes and finds exports. */
#include "game/exports.h"

#include "game/quantities.h"

int export_declare(lua_State *L, const char *kind, int type) {
    const char *name = name_at(L, 1, "the first argument");
    lua_settop(L, 2);
    if (type == LUA_TTABLE && lua_isnil(L, 2)) {
        lua_newtable(L);
        lua_replace(L, 2);
    }
    luaL_checktype(L, 2, type);
    declaration_add(L, kind, name);
    lua_pop(L, 1);
    return 1;
}

void exports_describe(lua_State *L, struct lua_build *build, int declared, const char *kind,
                      size_t size, export_reader *read) {
    luaL_checkstack(L, 2 * LUA_MINSTACK, NULL);
    int top = lua_gettop(L);
    for (lua_Integer i = 1; declaration_push(L, declared, kind, i); i++, lua_settop(L, top)) {
        const char *name = lua_build_keep(build, declaration_text(L, "name"));
        void *def = lua_build_take(build, 1, size);
        read(L, build, def);
        lua_build_add_export(build, (tyd_export_def){kind, name, def, size});
    }
}

bool option_is_hook(options given, const char *name) {
    if (!option_push_as(given, name, LUA_TFUNCTION)) return false;
    lua_pop(given.L, 1);
    return true;
}

size_t option_push_list(options given, const char *name) {
    lua_State *L = given.L;
    if (!option_push_as(given, name, LUA_TTABLE)) return 0;
    size_t count = 0;
    for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1)) count++;
    if (count != lua_rawlen(L, -1)) options_fail(given, "%s takes a list", name);
    return count;
}

bool export_push(lua_State *L, const struct run *run, const char *kind, const char *name) {
    lua_rawgeti(L, LUA_REGISTRYINDEX, run->image->declared);
    return lua_getfield(L, -1, kind) == LUA_TTABLE && lua_getfield(L, -1, name) == LUA_TTABLE &&
           lua_getfield(L, -1, "value") != LUA_TNIL;
}

void export_push_hook(lua_State *L, struct run *run, const char *name) {
    run->function = name;
    lua_getfield(L, -1, name);
}

/* tickyard.module, tickyard.type and tickyard.extend. */
#include "api/declarations.h"

static void push_declared(lua_State *L) {
    if (!core_of(L)->declaring) vm_raise(L, "this can be declared only at the top of a file");
    lua_rawgeti(L, LUA_REGISTRYINDEX, core_of(L)->declaring);
}

static void push_record(lua_State *L, int value) {
    lua_createtable(L, 0, 4);
    lua_pushvalue(L, value);
    lua_setfield(L, -2, "value");
    vm_push_place(L);
    lua_setfield(L, -2, "place");
}

void declaration_add(lua_State *L, const char *kind, const char *name) {
    int value = lua_gettop(L);
    push_declared(L);
    luaL_getsubtable(L, -1, kind);
    if (lua_getfield(L, -1, name) != LUA_TNIL)
        vm_raise(L, "the module has \"%s\" among its %s already", name, kind);
    push_record(L, value);
    lua_pushstring(L, name);
    lua_setfield(L, -2, "name");
    lua_pushvalue(L, -1);
    lua_setfield(L, -4, name);
    lua_pushvalue(L, -1);
    lua_rawseti(L, -4, (lua_Integer)lua_rawlen(L, -4) + 1);
    lua_replace(L, value + 1);
    lua_settop(L, value + 1);
}

bool declaration_push(lua_State *L, int declared, const char *kind, lua_Integer number) {
    int top = lua_gettop(L);
    bool is_there =
        lua_getfield(L, declared, kind) == LUA_TTABLE && lua_rawgeti(L, -1, number) == LUA_TTABLE;
    lua_copy(L, -1, top + 1);
    lua_settop(L, top + is_there);
    return is_there;
}

const char *declaration_text(lua_State *L, const char *field) {
    lua_getfield(L, -1, field);
    const char *text = lua_tostring(L, -1);
    lua_pop(L, 1);
    return text;
}

options declaration_options(lua_State *L, const char *field, const char *known) {
    const char *at = declaration_text(L, "place");
    lua_getfield(L, -1, field);
    return options_at(L, -1, known, at);
}

static int declare_module(lua_State *L) {
    luaL_checktype(L, 1, LUA_TTABLE);
    push_declared(L);
    if (lua_getfield(L, -1, "module") != LUA_TNIL)
        vm_raise(L, "the module has been declared already");
    push_record(L, 1);
    lua_setfield(L, -3, "module");
    lua_settop(L, 1);
    return 1;
}

static int declare_part(lua_State *L, bool is_extension) {
    const char *name = luaL_checkstring(L, 1);
    lua_settop(L, 2);
    lua_newtable(L);
    declaration_add(L, "types", name);
    lua_pushvalue(L, 2);
    lua_setfield(L, -2, "options");
    lua_pushboolean(L, is_extension);
    lua_setfield(L, -2, "is_extension");
    lua_pop(L, 1);
    return 1;
}

static int declare_type(lua_State *L) {
    return declare_part(L, false);
}

static int declare_extension(lua_State *L) {
    return declare_part(L, true);
}

static void open_declarations(lua_State *L) {
    api_add(L, NULL,
            (luaL_Reg[]){{"module", declare_module},
                         {"type", declare_type},
                         {"extend", declare_extension},
                         {0}});
}

const struct lua_binding declaration_binding = {.open = open_declarations};

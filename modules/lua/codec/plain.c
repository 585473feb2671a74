/* Follows stand-ins and `__index`. */
#include "codec/plain.h"

enum { ANCESTORS_MAX = 32 };

const char codec_stand_in = 0;

static bool is_empty(lua_State *L, int index) {
    lua_pushnil(L);
    if (!lua_next(L, index)) return true;
    lua_pop(L, 2);
    return false;
}

static void push_inherited(lua_State *L, int index, const char *name) {
    lua_pushvalue(L, index);
    for (int step = 0; step < ANCESTORS_MAX && lua_istable(L, -1); step++) {
        lua_pushstring(L, name);
        if (lua_rawget(L, -2) != LUA_TNIL) {
            lua_remove(L, -2);
            return;
        }
        lua_pop(L, 1);
        if (luaL_getmetafield(L, -1, "__index") == LUA_TNIL) break;
        lua_remove(L, -2);
    }
    lua_pop(L, 1);
    lua_pushnil(L);
}

/* Its own keys are all kept, so that a stray one is still refused. */
static void push_flattened(lua_State *L, int index, const ProtobufCMessageDescriptor *descriptor,
                           int parts) {
    lua_newtable(L);
    for (lua_pushnil(L); lua_next(L, index); lua_rawset(L, -4)) {
        lua_pushvalue(L, -2);
        lua_insert(L, -2);
    }
    FOR_EACH_FIELD(descriptor) {
        push_inherited(L, index, field->name);
        lua_setfield(L, -2, field->name);
    }
    if (!parts) return;
    lua_pushvalue(L, -1);
    lua_pushvalue(L, index);
    lua_rawget(L, parts);
    lua_rawset(L, parts);
}

bool plain_replace_stand_in(lua_State *L) {
    if (!lua_getmetatable(L, -1)) return false;
    if (lua_rawgetp(L, -1, &codec_stand_in) == LUA_TNIL) {
        lua_pop(L, 2);
        return false;
    }
    lua_replace(L, -2);
    lua_insert(L, -2);
    lua_call(L, 1, 1);
    return true;
}

void plain_replace_any(lua_State *L, const ProtobufCMessageDescriptor *descriptor, int parts) {
    int index = lua_gettop(L);
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    if (plain_replace_stand_in(L) || luaL_getmetafield(L, index, "__index") == LUA_TNIL) return;
    if (descriptor && lua_istable(L, -1)) {
        push_flattened(L, index, descriptor, parts);
        lua_replace(L, index);
    } else if (is_empty(L, index) &&
               (descriptor || luaL_getmetafield(L, index, "__len") != LUA_TNIL ||
                luaL_getmetafield(L, index, "__pairs") != LUA_TNIL)) {
        vm_raise(L, "a table whose contents come only from metamethods can't be sent or saved; "
                    "copy them out");
    }
    lua_settop(L, index);
}

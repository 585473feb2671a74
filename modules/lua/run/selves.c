/* Finds actors' tables, and gives them their functions. */
#include "run/selves.h"

#include <tickyard/persistent.h>

#include "run/saved.h"

enum { PAGE_BITS = 9, PAGE = 1 << PAGE_BITS };

static lua_Integer page_of(const tyd_ctx *ctx) {
    return ((lua_Integer)ctx->handler->module->index << ID_INDEX_BITS | id_index(ctx->self)) >>
           PAGE_BITS;
}

static lua_Integer place_in_page(const tyd_ctx *ctx) {
    return id_index(ctx->self) % PAGE + 1;
}

int selves_get(lua_State *L, const struct run *run, kept_table which) {
    push_kept(L, which);
    if (lua_rawgeti(L, -1, page_of(run->ctx)) == LUA_TNIL) {
        lua_remove(L, -2);
        return LUA_TNIL;
    }
    int type = lua_rawgeti(L, -1, place_in_page(run->ctx));
    lua_copy(L, -1, -3);
    lua_pop(L, 2);
    return type;
}

void selves_set(lua_State *L, const struct run *run, kept_table which) {
    push_kept(L, which);
    if (lua_rawgeti(L, -1, page_of(run->ctx)) == LUA_TNIL) {
        if (lua_isnil(L, -3)) {
            lua_pop(L, 3);
            return;
        }
        lua_createtable(L, PAGE, 0);
        lua_copy(L, -1, -2);
        lua_rawseti(L, -3, page_of(run->ctx));
    }
    lua_pushvalue(L, -3);
    lua_rawseti(L, -2, place_in_page(run->ctx));
    lua_pop(L, 3);
}

static void push_metatable(lua_State *L, const struct run *run) {
    lua_rawgeti(L, LUA_REGISTRYINDEX, run->image->types[run->type->index]);
}

void selves_push(lua_State *L, struct run *run) {
    if (UNLIKELY(selves_get(L, run, KEPT_SELVES) == LUA_TNIL)) {
        lua_newtable(L);
        lua_copy(L, -1, -2);
        selves_set(L, run, KEPT_SELVES);
    }
    push_metatable(L, run);
    lua_setmetatable(L, -2);
    run->self = lua_topointer(L, -1);
}

int selves_push_function(lua_State *L, const struct run *run, const char *name) {
    push_metatable(L, run);
    lua_rawgeti(L, -1, 1);
    int type = lua_getfield(L, -1, name);
    lua_copy(L, -1, -3);
    lua_pop(L, 2);
    return type;
}

static bool is_key(lua_State *L, const char *name) {
    return lua_type(L, 2) == LUA_TSTRING && strcmp(lua_tostring(L, 2), name) == 0;
}

static int index_self(lua_State *L) {
    lua_pushvalue(L, 2);
    if (lua_gettable(L, lua_upvalueindex(1)) != LUA_TNIL) return 1;
    if (!is_key(L, "saved") && !is_key(L, "id") && !is_key(L, "key")) return 1;
    struct run *run = run_of(L);
    if (!run->self && run->type) selves_push(L, run);
    if (lua_topointer(L, 1) != run->self)
        vm_raise(L, "this is another actor's table, so its `%s` can't be read; send that a message",
                 lua_tostring(L, 2));
    if (is_key(L, "saved")) {
        saved_push(L, run);
    } else if (is_key(L, "id")) {
        lua_pushinteger(L, (lua_Integer)run->ctx->self);
    } else {
        tyd_bytes key = tyd_actor_key(run->ctx);
        key.size > 0 ? (void)lua_pushlstring(L, key.data, key.size) : lua_pushnil(L);
    }
    return 1;
}

static int add_to_self(lua_State *L) {
    if (is_key(L, "saved")) vm_raise(L, "self.saved can't be replaced; set its fields");
    lua_rawset(L, 1);
    return 0;
}

void selves_push_metatable(lua_State *L) {
    lua_createtable(L, 1, 3);
    lua_pushvalue(L, -2);
    lua_rawseti(L, -2, 1);
    lua_pushvalue(L, -2);
    lua_pushcclosure(L, index_self, 1);
    lua_setfield(L, -2, "__index");
    lua_pushcfunction(L, add_to_self);
    lua_setfield(L, -2, "__newindex");
    lua_pushboolean(L, false);
    lua_setfield(L, -2, "__metatable");
}

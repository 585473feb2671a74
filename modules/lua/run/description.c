/* Reads the table that the hook returns. */
#include "run/description.h"

#include "run/run.h"
#include "run/selves.h"

#define SHAPE "on_describe returns { name = text, client = id, links = { body = id } }"

typedef struct {
    const char *name;
    tyd_actor actor;
} named_link;

static int by_name(const void *left, const void *right) {
    return strcmp(((const named_link *)left)->name, ((const named_link *)right)->name);
}

/* Of the value on the top of the stack. */
static uint64_t read_id(lua_State *L, const char *name) {
    if (!lua_isinteger(L, -1)) vm_raise(L, SHAPE ", but `%s` is a %s", name, luaL_typename(L, -1));
    return (uint64_t)lua_tointeger(L, -1);
}

/* A table has no order, so they are sorted. */
static void read_links(lua_State *L, tyd_description *description) {
    named_link links[TYD_LINKS_MAX];
    size_t count = 0;
    for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1)) {
        if (lua_type(L, -2) != LUA_TSTRING) vm_raise(L, SHAPE ", but a link has no name");
        if (count == TYD_LINKS_MAX) vm_raise(L, "an actor can have %d links", TYD_LINKS_MAX);
        const char *name = lua_tostring(L, -2);
        links[count++] = (named_link){name, {read_id(L, name)}};
    }
    qsort(links, count, sizeof *links, by_name);
    for (size_t i = 0; i < count; i++)
        tyd_describe_link(description, links[i].name, links[i].actor);
}

static void read_entry(lua_State *L, tyd_description *description) {
    const char *key = lua_type(L, -2) == LUA_TSTRING ? lua_tostring(L, -2) : "?";
    if (strcmp(key, "name") == 0 && lua_isstring(L, -1)) {
        tyd_describe_name(description, lua_tostring(L, -1));
    } else if (strcmp(key, "client") == 0) {
        tyd_describe_client(description, (tyd_client){read_id(L, key)});
    } else if (strcmp(key, "links") == 0 && lua_istable(L, -1)) {
        read_links(L, description);
    } else {
        vm_raise(L, SHAPE ", but it has `%s`, a %s", key, luaL_typename(L, -1));
    }
}

static tyd_status call_hook(lua_State *L, struct run *run, void *description) {
    run->function = "on_describe";
    run->only_reads = true;
    if (selves_push_function(L, run, run->function) != LUA_TFUNCTION) return TYD_OK;
    selves_push(L, run);
    TYD_TRY(run_call(L, 1));
    if (lua_isnil(L, -1)) return TYD_OK;
    if (!lua_istable(L, -1)) vm_raise(L, SHAPE ", and not a %s", luaL_typename(L, -1));
    for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1)) read_entry(L, description);
    return TYD_OK;
}

void describe_self(tyd_ctx *ctx, const void *state, tyd_description *description) {
    run_lua(ctx, call_hook, description);
}

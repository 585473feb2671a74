/* The life of actors, and waits for time or for quiet. */
#include <tickyard/await.h>

#include "api/values.h"
#include "run/callbacks.h"

static tyd_spawn_def spawn_def_at(lua_State *L, const char *type, int index) {
    options given = options_at(L, index, "name argument core key beside by_load", NULL);
    tyd_spawn_def def = {type, option_text(given, "name"), .core = option_count(given, "core"),
                         .by_load = option_flag(given, "by_load")};
    if (option_push(given, "core") != LUA_TNIL) def.place = TYD_ON_CORE;
    if (option_push(given, "key") != LUA_TNIL) {
        def.place = TYD_BY_KEY;
        def.key = argument_key(L, lua_gettop(L));
    }
    if (option_push(given, "beside") != LUA_TNIL) {
        def.place = TYD_BESIDE;
        def.beside = argument_actor(L, lua_gettop(L));
    }
    option_push(given, "argument");
    def.argument = argument_of_spawn(L, type);
    return def;
}

static int spawn(lua_State *L) {
    tyd_spawn_def def = spawn_def_at(L, luaL_checkstring(L, 1), 2);
    tyd_actor actor;
    tyd_status status = tyd_spawn(ctx_of(L), &def, &actor);
    if (status != TYD_OK)
        status_raise(L, status, lua_pushfstring(L, "the spawn of \"%s\"", def.type));
    return push_id(L, actor.bits);
}

static int hand_over(lua_State *L) {
    struct run *run = actor_run_of(L);
    tyd_spawn_def def = spawn_def_at(L, run->type->name, 1);
    tyd_actor heir;
    run_pause(L, run);
    tyd_status status = tyd_hand_over(run->ctx, &def, &heir);
    run_go_on(L, run);
    status_check(L, status, "hand_over");
    return push_id(L, heir.bits);
}

static int find(lua_State *L) {
    return push_id(L, argument_actor(L, 1).bits);
}

static int self(lua_State *L) {
    return push_id(L, tyd_self(ctx_of(L)).bits);
}

static int stop(lua_State *L) {
    tyd_actor actor = argument_actor(L, 1);
    return status_push_found(L, actor.bits ? tyd_stop(ctx_of(L), actor) : TYD_NOT_FOUND, "stop");
}

static int fail(lua_State *L) {
    tyd_status status = lua_isnoneornil(L, 1) ? TYD_FAILED : status_at(L, 1);
    status_raise(L, tyd_fail(actor_run_of(L)->ctx, status), "the actor fails");
}

static bool end_watch(lua_State *L, const struct run *run, callback_key key) {
    if (!callbacks_get(L, run, key)) return false;
    lua_rawgeti(L, -1, CALLBACK_VALUE);
    tyd_status status = tyd_watch_cancel(run->ctx, (tyd_watch){(uint64_t)lua_tointeger(L, -1)});
    lua_pushnil(L);
    callbacks_set(L, run, key);
    return status == TYD_OK;
}

static int watch(lua_State *L) {
    struct run *run = actor_run_of(L);
    tyd_actor actor = argument_actor(L, 1);
    callback_key key = {actor.bits, .kind = CALLBACK_WATCH};
    callbacks_check_call(L, run, 2);
    end_watch(L, run, key);
    tyd_watch made;
    status_check(L, tyd_watch_start(run->ctx, actor, run->build->callback_opcode, &made), "watch");
    push_id(L, made.bits);
    callbacks_push_new(L, 2, -1);
    callbacks_set(L, run, key);
    return 0;
}

static int unwatch(lua_State *L) {
    callback_key key = {argument_actor(L, 1).bits, .kind = CALLBACK_WATCH};
    lua_pushboolean(L, end_watch(L, actor_run_of(L), key));
    return 1;
}

static int sleep_for(lua_State *L) {
    struct run *run = run_of(L);
    tyd_duration duration = argument_duration(L, 1);
    run_pause(L, run);
    tyd_status status = tyd_sleep(run->ctx, duration);
    run_go_on(L, run);
    status_check(L, status, "sleep");
    return 0;
}

static int drain_of(lua_State *L, const tyd_actor *actor, tyd_duration timeout) {
    struct run *run = run_of(L);
    run_pause(L, run);
    tyd_status status =
        actor ? tyd_drain(run->ctx, *actor, timeout) : tyd_drain_all(run->ctx, timeout);
    run_go_on(L, run);
    status_check(L, status, "drain");
    return 0;
}

static int drain(lua_State *L) {
    tyd_actor actor = argument_actor(L, 1);
    return drain_of(L, &actor, argument_timeout(L, 2));
}

static int drain_all(lua_State *L) {
    return drain_of(L, NULL, argument_timeout(L, 1));
}

static void open_actors(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"spawn", spawn}, {"hand_over", hand_over}, {"find", find},
        {"self", self},   {"stop", stop},           {"fail", fail},
        {"watch", watch}, {"unwatch", unwatch},     {"sleep", sleep_for},
        {"drain", drain}, {"drain_all", drain_all}, {0}};
    api_add(L, NULL, functions);
}

const struct lua_binding actor_binding = {.open = open_actors};

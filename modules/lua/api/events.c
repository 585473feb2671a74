/* Subscribing and publishing. An event is a push of the schemas, one of Tickyard's, or a number. */
#include <ctype.h>

#include "api/values.h"
#include "run/callbacks.h"

static subject event_at(lua_State *L, int index) {
    const struct lua_build *build = run_of(L)->build;
    const char *name = lua_type(L, index) == LUA_TSTRING ? lua_tostring(L, index) : "";
    for (const struct lua_binding *const *binding = build->bindings; *binding && islower(name[0]);
         binding++) {
        for (const struct lua_event *each = (*binding)->events; each && each->name; each++) {
            if (strcmp(each->name, name) == 0) return (subject){each->number, NULL, each->name};
        }
    }
    return argument_subject(L, index, &build->pushes, "push");
}

static callback_key topic_at(lua_State *L) {
    return (callback_key){argument_key(L, 2), CALLBACK_EVENT, .event = event_at(L, 1).opcode};
}

/* A second time changes only what is called. */
static int subscribe(lua_State *L) {
    struct run *run = actor_run_of(L);
    callback_key key = topic_at(L);
    callbacks_check_call(L, run, 3);
    tyd_status status =
        tyd_subscribe(run->ctx, tyd_topic_of(key.event, key.id), run->build->callback_opcode);
    if (status != TYD_EXISTS) status_check(L, status, "subscribe");
    lua_pushnil(L);
    callbacks_push_new(L, 3, -1);
    callbacks_set(L, run, key);
    return 0;
}

static int unsubscribe(lua_State *L) {
    struct run *run = actor_run_of(L);
    callback_key key = topic_at(L);
    lua_pushnil(L);
    callbacks_set(L, run, key);
    return status_push_found(L, tyd_unsubscribe(run->ctx, tyd_topic_of(key.event, key.id)),
                             "unsubscribe");
}

static int publish(lua_State *L) {
    subject about = event_at(L, 1);
    tyd_topic topic = {about.opcode, argument_key(L, 2)};
    status_check(L, tyd_publish(ctx_of(L), topic, argument_body(L, 3, about)), about.title);
    return 0;
}

static int is_heard(lua_State *L) {
    lua_pushboolean(L, tyd_event_is_heard(ctx_of(L), event_at(L, 1).opcode));
    return 1;
}

static void open_events(lua_State *L) {
    static const luaL_Reg functions[] = {{"subscribe", subscribe},
                                         {"unsubscribe", unsubscribe},
                                         {"publish", publish},
                                         {"is_heard", is_heard},
                                         {0}};
    api_add(L, "event", functions);
}

const struct lua_binding event_binding = {.open = open_events};

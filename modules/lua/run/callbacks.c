/* Keeps callbacks until they can't come any more. */
#include "run/callbacks.h"

#include "load/protos.h"
#include "message/subscriber_table.h"
#include "run/errors.h"
#include "run/run.h"
#include "run/selves.h"
#include "scheduler/fiber.h"
#include "timer/state.h"

/* An actor's table has its callbacks under their keys' bytes, and this. */
enum { ADDITIONS_UNTIL_SWEEP = 1, ADDITIONS_MIN = 8 };

void callbacks_check_call(lua_State *L, const struct run *run, int index) {
    if (lua_isfunction(L, index)) return;
    if (lua_type(L, index) != LUA_TSTRING)
        vm_raise(L, "give a function to call, or the name of one, and not a %s",
                 luaL_typename(L, index));
    const char *name = lua_tostring(L, index);
    if (selves_push_function(L, run, name) != LUA_TFUNCTION)
        vm_raise(L, "the type \"%s\" has no function \"%s\"", run->type->name, name);
    lua_pop(L, 1);
}

void callbacks_push_new(lua_State *L, int call, int value) {
    call = lua_absindex(L, call);
    value = lua_absindex(L, value);
    lua_createtable(L, CALLBACK_VALUE, 0);
    lua_pushvalue(L, call);
    lua_rawseti(L, -2, CALLBACK_CALL);
    lua_pushvalue(L, value);
    lua_rawseti(L, -2, CALLBACK_VALUE);
}

static lua_Integer integer_item(lua_State *L, int index, int item) {
    lua_rawgeti(L, index, item);
    lua_Integer value = lua_tointeger(L, -1);
    lua_pop(L, 1);
    return value;
}

/* Or a watch, which the runtime keeps as one. */
static bool timer_has_ended(const tyd_ctx *ctx, uint64_t id) {
    return !actor_timer_find(ctx->shard, (tyd_timer){id});
}

static callback_key key_of(const tyd_msg *msg) {
    if (msg->timer.bits) return (callback_key){msg->timer.bits, .kind = CALLBACK_TIMER};
    if (msg->event) return (callback_key){msg->tag, CALLBACK_EVENT, .event = msg->event};
    if (msg->tag) return (callback_key){msg->tag, .kind = CALLBACK_REPLY};
    return (callback_key){msg->sender.bits, .kind = CALLBACK_WATCH};
}

static bool is_running(const struct run *run, callback_key key) {
    const tyd_msg *msg = run->ctx->msg;
    if (!msg || msg->opcode != run->build->callback_opcode) return false;
    callback_key own = key_of(msg);
    return own.id == key.id && own.kind == key.kind && own.event == key.event;
}

static void push_key(lua_State *L, callback_key key) {
    lua_pushlstring(L, (const char *)&key, sizeof key);
}

/* A persistent actor's handler that gives way runs again, with the same message. */
static bool may_run_again(const struct actor *actor) {
    const struct envelope *each = actor->type->def.is_persistent ? actor->mailbox.first : NULL;
    while (each && each->kind != KIND_AGAIN) each = each->next;
    return each != NULL;
}

/* Pushes the keys of the actor's subscriptions, as a set. */
static void push_subscribed(lua_State *L, const tyd_ctx *ctx) {
    lua_newtable(L);
    struct actor_extras *extras = actor_extras(ctx->shard, ctx->actor);
    if (!extras) return;
    LIST_FOR_EACH (each, &extras->subscriptions, struct subscription, in_subscriber) {
        push_key(L, (callback_key){each->topic->name.key, CALLBACK_EVENT,
                                   .event = each->topic->name.event});
        lua_pushboolean(L, true);
        lua_rawset(L, -3);
    }
}

/* Of the key and the callback on the top of the stack. */
static bool is_spent(lua_State *L, const struct run *run, int subscribed) {
    callback_key key;
    memcpy(&key, lua_tostring(L, -2), sizeof key);
    if (is_running(run, key)) return false;
    if (key.is_for_rerun) return true;
    if (key.kind == CALLBACK_TIMER) return timer_has_ended(run->ctx, key.id);
    if (key.kind == CALLBACK_WATCH)
        return timer_has_ended(run->ctx, (uint64_t)integer_item(L, -1, CALLBACK_VALUE));
    if (key.kind == CALLBACK_REPLY) {
        tyd_time expiry = integer_item(L, -1, CALLBACK_EXPIRY);
        return expiry != 0 && expiry < tyd_now(run->ctx);
    }
    lua_pushvalue(L, -2);
    bool is_subscribed = lua_rawget(L, subscribed) != LUA_TNIL;
    lua_pop(L, 1);
    return !is_subscribed;
}

/* A group's cancel and an undone transaction end callbacks unseen. Returns how many are left. */
static lua_Integer sweep(lua_State *L, const struct run *run) {
    int all = lua_gettop(L);
    push_subscribed(L, run->ctx);
    lua_Integer left = 0;
    for (lua_pushnil(L); lua_next(L, all); lua_pop(L, 1)) {
        if (!lua_istable(L, -1) || !is_spent(L, run, all + 1)) {
            left++;
            continue;
        }
        lua_pushvalue(L, -2);
        lua_pushnil(L);
        lua_rawset(L, all);
    }
    lua_pop(L, 1);
    return left;
}

/* A function that ends or replaces its own subscription may yet give way, and is then due again. */
static void keep_for_rerun(lua_State *L, callback_key key) {
    callback_key spare = key;
    spare.is_for_rerun = true;
    push_key(L, spare);
    lua_pushvalue(L, -1);
    if (lua_rawget(L, -3) != LUA_TNIL) {
        lua_pop(L, 2);
        return;
    }
    lua_pop(L, 1);
    push_key(L, key);
    lua_rawget(L, -3);
    lua_rawset(L, -3);
}

void callbacks_set(lua_State *L, const struct run *run, callback_key key) {
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    if (selves_get(L, run, KEPT_CALLBACKS) == LUA_TNIL) {
        lua_createtable(L, 1, 1);
        lua_copy(L, -1, -2);
        selves_set(L, run, KEPT_CALLBACKS);
    }
    if (!lua_isnil(L, -2)) {
        lua_Integer additions = integer_item(L, -1, ADDITIONS_UNTIL_SWEEP) - 1;
        if (additions < -ADDITIONS_MIN && !may_run_again(run->ctx->actor))
            additions = sweep(L, run);
        lua_pushinteger(L, additions);
        lua_rawseti(L, -2, ADDITIONS_UNTIL_SWEEP);
    }
    if (run->ctx->actor->type->def.is_persistent && !key.is_for_rerun && is_running(run, key))
        keep_for_rerun(L, key);
    push_key(L, key);
    lua_pushvalue(L, -3);
    lua_rawset(L, -3);
    lua_pop(L, 2);
}

bool callbacks_get(lua_State *L, const struct run *run, callback_key key) {
    if (selves_get(L, run, KEPT_CALLBACKS) == LUA_TNIL) return false;
    push_key(L, key);
    int type = lua_rawget(L, -2);
    lua_remove(L, -2);
    return type != LUA_TNIL;
}

/* For the callback at index 1. In a persistent actor it is left to a sweep. */
static void retire(lua_State *L, const struct run *run, callback_key key) {
    if (key.kind == CALLBACK_EVENT ||
        (key.kind == CALLBACK_TIMER && !timer_has_ended(run->ctx, key.id)))
        return;
    if (!run->ctx->actor->type->def.is_persistent) {
        lua_pushnil(L);
        callbacks_set(L, run, key);
    } else if (key.kind == CALLBACK_REPLY) {
        lua_pushinteger(L, INT64_MIN);
        lua_rawseti(L, 1, CALLBACK_EXPIRY);
    }
}

static void push_function(lua_State *L, struct run *run, const tyd_msg *msg) {
    if (lua_rawgeti(L, 1, CALLBACK_CALL) == LUA_TTABLE) lua_rawgeti(L, -1, msg->step + 1);
    if (lua_isfunction(L, -1)) return;
    run->function = lua_tostring(L, -1);
    if (selves_push_function(L, run, run->function) != LUA_TFUNCTION)
        vm_raise(L, "the type \"%s\" has no function \"%s\" any more", run->type->name,
                 run->function);
}

static void push_body(lua_State *L, const ProtobufCMessageDescriptor *descriptor, tyd_bytes body) {
    descriptor ? codec_decode(L, descriptor, body, 0)
               : (void)lua_pushlstring(L, body.data, body.size);
}

static void push_event(lua_State *L, const struct lua_build *build, const tyd_msg *msg) {
    for (const struct lua_binding *const *binding = build->bindings; *binding; binding++) {
        for (const struct lua_event *each = (*binding)->events; each && each->name; each++) {
            if (each->number != msg->event) continue;
            each->push(L, msg->body);
            return;
        }
    }
    const tyd_method *method = protos_find_method(build, msg->event);
    push_body(L, method && !method->invoke ? method->request : NULL, msg->body);
}

/* A reply or a result, or else nil and a status. */
static int push_outcome(lua_State *L, const ProtobufCMessageDescriptor *descriptor,
                        const tyd_msg *msg) {
    msg->status == TYD_OK ? push_body(L, descriptor, msg->body) : lua_pushnil(L);
    if (msg->status != TYD_OK) status_push(L, msg->status);
    return msg->status == TYD_OK ? 1 : 2;
}

static int push_arguments(lua_State *L, const struct run *run, callback_kind kind,
                          const tyd_msg *msg) {
    const tyd_method *asked;
    switch (kind) {
    case CALLBACK_TIMER:
        lua_rawgeti(L, 1, CALLBACK_VALUE);
        return 1 + (integer_item(L, 1, CALLBACK_HAS_WORK) ? push_outcome(L, NULL, msg) : 0);
    case CALLBACK_EVENT: push_event(L, run->build, msg); return 1;
    case CALLBACK_REPLY:
        asked = protos_find_method(run->build, (uint16_t)integer_item(L, 1, CALLBACK_VALUE));
        return push_outcome(L,
                            !asked         ? NULL
                            : asked->reply ? asked->reply
                                           : descriptor_of_no_fields(),
                            msg);
    case CALLBACK_WATCH: break;
    }
    lua_pushinteger(L, (lua_Integer)msg->sender.bits);
    status_push(L, msg->status);
    return 2;
}

static bool push_due(lua_State *L, const struct run *run, callback_key key) {
    const tyd_ctx *ctx = run->ctx;
    callback_key spare = key;
    spare.is_for_rerun = true;
    if (ctx->actor->type->def.is_persistent && callbacks_get(L, run, spare)) {
        if (ctx->fiber && ctx->fiber->envelope->kind == KIND_AGAIN) return true;
        lua_pushnil(L);
        callbacks_set(L, run, spare);
    }
    lua_settop(L, 0);
    return callbacks_get(L, run, key);
}

tyd_status callbacks_run(lua_State *L, struct run *run, const tyd_msg *msg) {
    callback_key key = key_of(msg);
    if (key.kind == CALLBACK_WATCH && msg->status == TYD_OK) return TYD_UNKNOWN_OPCODE;
    if (!push_due(L, run, key)) return TYD_OK; /* it was waiting when it was cancelled */
    retire(L, run, key);
    push_function(L, run, msg);
    selves_push(L, run);
    return run_call(L, 1 + push_arguments(L, run, key.kind, msg));
}

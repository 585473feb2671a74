/* Turns messages and hooks into calls of Lua. */
#include "run/handlers.h"

#include <tickyard/client.h>
#include <tickyard/saved.h>

#include "run/callbacks.h"
#include "run/errors.h"
#include "run/run.h"
#include "run/selves.h"

const struct lua_handler *handlers_find(const struct lua_type *type, uint16_t opcode) {
    const struct lua_handler *first = type->handlers;
    for (size_t count = type->def.handlers.count; count > 0; count /= 2) {
        const struct lua_handler *middle = first + count / 2;
        if (middle->opcode == opcode) return middle;
        if (middle->opcode > opcode) continue;
        first = middle + 1;
        count--;
    }
    return NULL;
}

/* Pushes it and `self`, unless the type has no such function. */
static bool push_call(lua_State *L, struct run *run, const char *name) {
    run->function = name;
    if (selves_push_function(L, run, name) != LUA_TFUNCTION) return false;
    selves_push(L, run);
    return true;
}

static void push_plain_call(lua_State *L, struct run *run, uint16_t opcode) {
    lua_rawgeti(L, LUA_REGISTRYINDEX, run->image->types[run->type->index]);
    lua_rawgeti(L, -1, 1);
    lua_geti(L, -1, opcode);
    selves_push(L, run);
}

static tyd_status reply(lua_State *L, struct run *run, const tyd_method *method,
                        const tyd_msg *msg) {
    if (method && lua_type(L, -1) == LUA_TSTRING) run_refuse_result(L);
    if (lua_isboolean(L, -1) && !lua_toboolean(L, -1)) run_refuse_result(L);
    if (!run->ctx->request || run->ctx->is_answered) return TYD_OK;
    tyd_bytes body = TYD_NO_BODY;
    if (method && method->reply) {
        body = codec_encode(L, -1, method->reply, &run->buffer, 0);
    } else if (!method && lua_type(L, -1) == LUA_TSTRING) {
        body.data = lua_tolstring(L, -1, &body.size);
    } else if (!method && !lua_isnil(L, -1)) {
        vm_raise(L, "the handler of opcode %d replies with a string, and not a %s", msg->opcode,
                 luaL_typename(L, -1));
    }
    return tyd_reply(run->ctx, msg, body);
}

/* Its opcode is one that happened to be free, so nothing but a durable timer may reach it. */
static tyd_status fire_durable(lua_State *L, struct run *run, const char *name,
                               const tyd_msg *msg) {
    if (msg->sender.bits || run->ctx->request || !push_call(L, run, name))
        return TYD_UNKNOWN_OPCODE;
    msg->body.size > 0 ? (void)lua_pushlstring(L, msg->body.data, msg->body.size) : lua_pushnil(L);
    return run_call(L, 2);
}

static tyd_status handle(lua_State *L, struct run *run, void *message) {
    const tyd_msg *msg = message;
    if (msg->opcode == run->build->callback_opcode) return callbacks_run(L, run, msg);
    const struct lua_handler *handler = handlers_find(run->type, msg->opcode);
    if (UNLIKELY(!handler)) return TYD_UNKNOWN_OPCODE;
    const tyd_method *method = handler->method;
    if (!method && handler->name) return fire_durable(L, run, handler->name, msg);
    if (!method) {
        push_plain_call(L, run, msg->opcode);
        lua_pushlstring(L, msg->body.data, msg->body.size);
    } else if (push_call(L, run, handler->name)) {
        method->request ? codec_decode(L, method->request, msg->body, 0) : lua_pushnil(L);
    } else {
        return TYD_UNKNOWN_OPCODE;
    }
    if (msg->client.bits) lua_pushinteger(L, (lua_Integer)msg->client.bits);
    TYD_TRY(run_call(L, msg->client.bits ? 3 : 2));
    return reply(L, run, method, msg);
}

tyd_status handlers_run(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    return run_lua(ctx, handle, (void *)msg);
}

static tyd_status forget_actor(lua_State *L, struct run *run, void *unused) {
    for (kept_table each = KEPT_SELVES; each <= KEPT_CALLBACKS; each++) {
        lua_pushnil(L);
        selves_set(L, run, each);
    }
    return TYD_OK;
}

/* An actor whose migration has failed runs no stop hook, and leaves its tables to the next. So they
 * are dropped as a life begins, which is with any migration of what has been loaded. */
static void begin_life(lua_State *L, struct run *run, bool is_migration) {
    push_kept(L, KEPT_MIGRATED);
    lua_Integer part = context_scope(run->ctx);
    lua_rawgeti(L, -1, part);
    if (is_migration || (uint64_t)lua_tointeger(L, -1) != run->ctx->self)
        forget_actor(L, run, NULL);
    is_migration ? lua_pushinteger(L, (lua_Integer)run->ctx->self) : lua_pushnil(L);
    lua_rawseti(L, -3, part);
    lua_pop(L, 2);
}

static tyd_status start(lua_State *L, struct run *run, void *unused) {
    begin_life(L, run, false);
    if (!push_call(L, run, "on_start")) return TYD_OK;
    tyd_bytes argument = run->type->start_argument(run->ctx);
    tyd_client client = tyd_start_client(run->ctx);
    if (client.bits) {
        lua_pushinteger(L, (lua_Integer)client.bits);
    } else if (run->type->def.saved) {
        lua_pushboolean(L, tyd_saved_is_new(run->ctx));
    } else if (run->type->argument) {
        codec_decode(L, run->type->argument, argument, 0);
    } else {
        argument.size > 0 ? (void)lua_pushlstring(L, argument.data, argument.size) : lua_pushnil(L);
    }
    return run_call(L, 2);
}

tyd_status handlers_start(tyd_ctx *ctx, void *state) {
    tyd_status status = run_lua(ctx, start, NULL);
    if (status != TYD_OK) run_lua(ctx, forget_actor, NULL);
    return status;
}

/* A hook has no status, so only a failure undoes what it has changed in a persistent actor. */
static void run_hook(tyd_ctx *ctx, run_body *body, const void *data) {
    tyd_status status = run_lua(ctx, body, (void *)data);
    if (status != TYD_OK && ctx->actor->type->def.is_persistent) tyd_fail(ctx, status);
}

static tyd_status stop(lua_State *L, struct run *run, void *unused) {
    if (!push_call(L, run, "on_stop")) return TYD_OK;
    tyd_status failure = tyd_failure(run->ctx);
    failure == TYD_OK ? lua_pushnil(L) : status_push(L, failure);
    return run_call(L, 2);
}

void handlers_stop(tyd_ctx *ctx, void *state) {
    run_hook(ctx, stop, NULL);
    run_lua(ctx, forget_actor, NULL);
}

static tyd_status migrate(lua_State *L, struct run *run, void *data) {
    const tyd_migration *old = data;
    bool is_stored = old->cause != TYD_FROM_RELOAD;
    if (is_stored && (run->ctx->start || run->ctx->starts_part)) begin_life(L, run, true);
    if (!push_call(L, run, is_stored ? "on_migrate" : "on_upgrade"))
        return is_stored ? TYD_UNSUPPORTED : TYD_OK;
    lua_pushinteger(L, old->version);
    if (old->cause != TYD_FROM_STRUCT) return run_call(L, 2);
    lua_pushlstring(L, old->state.data, old->state.size);
    return run_call(L, 3);
}

tyd_status handlers_migrate(tyd_ctx *ctx, void *state, const tyd_migration *old) {
    return old->cause == TYD_FROM_SPAWN ? TYD_OK : run_lua(ctx, migrate, (void *)old);
}

static tyd_status tell_of_loss(lua_State *L, struct run *run, void *data) {
    const tyd_notice *notice = data;
    if (!push_call(L, run, "on_undelivered")) return TYD_OK;
    lua_createtable(L, 0, 4);
    if (notice->to.bits) put_integer(L, "to", (int64_t)notice->to.bits);
    put_integer(L, "count", (int64_t)notice->count);
    put_integer(L, "opcode", notice->opcode);
    status_push(L, notice->reason);
    lua_setfield(L, -2, "reason");
    return run_call(L, 2);
}

void handlers_undelivered(tyd_ctx *ctx, void *state, const tyd_notice *notice) {
    run_hook(ctx, tell_of_loss, notice);
}

typedef struct {
    tyd_topic topic;
    uint64_t count;
} gap;

static tyd_status tell_of_gap(lua_State *L, struct run *run, void *data) {
    const gap *missed = data;
    if (!push_call(L, run, "on_events_missed")) return TYD_OK;
    lua_createtable(L, 0, 3);
    put_integer(L, "event", missed->topic.event);
    put_integer(L, "key", (int64_t)missed->topic.key);
    put_integer(L, "count", (int64_t)missed->count);
    return run_call(L, 2);
}

void handlers_events_missed(tyd_ctx *ctx, void *state, tyd_topic topic, uint64_t count) {
    run_hook(ctx, tell_of_gap, &(gap){topic, count});
}

static tyd_status call_module(lua_State *L, struct run *run, void *name) {
    run->function = name;
    lua_rawgeti(L, LUA_REGISTRYINDEX, run->image->declared);
    bool is_there = lua_getfield(L, -1, "module") == LUA_TTABLE &&
                    lua_getfield(L, -1, "value") == LUA_TTABLE &&
                    lua_getfield(L, -1, name) == LUA_TFUNCTION;
    return is_there ? run_call(L, 0) : TYD_OK;
}

tyd_status handlers_start_module(tyd_ctx *ctx, void *state) {
    return run_lua(ctx, call_module, "on_start");
}

void handlers_stop_module(tyd_ctx *ctx, void *state) {
    run_lua(ctx, call_module, "on_stop");
}

void handlers_reload_module(tyd_ctx *ctx, void *state) {
    run_lua(ctx, call_module, "on_reload");
}

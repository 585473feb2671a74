/* Sends, calls, asks, and replies that come later. */
#include <tickyard/await.h>
#include <tickyard/persistent.h>
#include <tickyard/work.h>

#include "api/values.h"
#include "common/time_math.h"
#include "load/protos.h"
#include "run/callbacks.h"

#define KEPT_REQUEST "tickyard.request"

typedef struct {
    tyd_request request;
    uint16_t opcode;
} kept_request;

static subject rpc_at(lua_State *L, int index) {
    return argument_subject(L, index, &run_of(L)->build->rpcs, "rpc");
}

/* An id that leads to a key would only add a step, but these calls have no other form. */
static tyd_status find_id(tyd_ctx *ctx, tyd_target *to) {
    return to->type ? tyd_actor_for(ctx, to->type, to->key, &to->actor) : TYD_OK;
}

static tyd_duration timeout_at(lua_State *L, int index, subject about) {
    tyd_duration given = argument_timeout(L, index);
    return given || !about.method ? given : about.method->timeout;
}

/* The target is at index 1. */
static void check_reached(lua_State *L, tyd_status status, subject about) {
    const char *name = status == TYD_NOT_FOUND ? argument_target_name(L, 1) : NULL;
    status_check(L, status,
                 name ? lua_pushfstring(L, "%s to \"%s\"", about.title, name) : about.title);
}

/* The timeout follows the request. */
static int call_with(lua_State *L, subject about, int request) {
    struct run *run = run_of(L);
    tyd_duration timeout = timeout_at(L, request + 1, about);
    tyd_target to = argument_target(L, 1);
    tyd_bytes body = argument_body(L, request, about), reply;
    run_pause(L, run);
    tyd_status status = timeout ? find_id(run->ctx, &to) : TYD_OK;
    if (status == TYD_OK)
        status = to.type && !timeout
                     ? tyd_call_to(run->ctx, to.type, to.key, about.opcode, body, &reply)
                     : tyd_call_within(run->ctx, to.actor, about.opcode, body, timeout, &reply);
    run_go_on(L, run);
    check_reached(L, status, about);
    if (about.method && !about.method->reply) return 0;
    about.method ? codec_decode(L, about.method->reply, reply, 0)
                 : (void)lua_pushlstring(L, reply.data, reply.size);
    return 1;
}

static int call(lua_State *L) {
    return call_with(L, rpc_at(L, 2), 3);
}

/* It goes by name, as it may outlast the build that it was made for. */
static int call_named(lua_State *L) {
    if (!lua_isuserdata(L, 1))
        vm_raise(L, "call an actor with a colon, as in actor:%s(request)",
                 lua_tostring(L, lua_upvalueindex(1)));
    return call_with(L, rpc_at(L, lua_upvalueindex(1)), 2);
}

static int make_caller(lua_State *L) {
    lua_names_need(L, &run_of(L)->build->rpcs, luaL_checkstring(L, 2), "rpc");
    lua_pushvalue(L, 2);
    lua_pushcclosure(L, call_named, 1);
    lua_pushvalue(L, 2);
    lua_pushvalue(L, -2);
    lua_rawset(L, 1);
    return 1;
}

static int send_one(lua_State *L) {
    tyd_ctx *ctx = ctx_of(L);
    tyd_target to = argument_target(L, 1);
    subject about = rpc_at(L, 2);
    tyd_bytes body = argument_body(L, 3, about);
    check_reached(L,
                  to.type ? tyd_send_to(ctx, to.type, to.key, about.opcode, body)
                          : tyd_send(ctx, to.actor, about.opcode, body),
                  about);
    return 0;
}

static int send_waiting(lua_State *L) {
    struct run *run = run_of(L);
    tyd_actor to = argument_actor(L, 1);
    subject about = rpc_at(L, 2);
    tyd_duration timeout = argument_timeout(L, 4);
    tyd_bytes body = argument_body(L, 3, about);
    run_pause(L, run);
    tyd_status status = tyd_send_waiting(run->ctx, to, about.opcode, body, timeout);
    run_go_on(L, run);
    status_check(L, status, about.title);
    return 0;
}

/* In a transaction that is undone, no reply comes. */
static void await_reply(lua_State *L, const struct run *run, const tyd_ask_def *def) {
    lua_pushinteger(L, def->opcode);
    callbacks_push_new(L, 4, -1);
    tyd_duration timeout =
        def->timeout ? def->timeout : shard_limits(run->core->shard)->request_timeout;
    if (run->ctx->output) {
        lua_pushinteger(L, time_after(time_after(tyd_now(run->ctx), timeout), TYD_HOURS(1)));
        lua_rawseti(L, -2, CALLBACK_EXPIRY);
    }
    callbacks_set(L, run, (callback_key){def->tag, .kind = CALLBACK_REPLY});
}

static int ask(lua_State *L) {
    struct run *run = actor_run_of(L);
    tyd_target to = argument_target(L, 1);
    subject about = rpc_at(L, 2);
    callbacks_check_call(L, run, 4);
    tyd_ask_def def = {to.actor,
                       about.opcode,
                       run->build->callback_opcode,
                       argument_body(L, 3, about),
                       timeout_at(L, 5, about),
                       ++run->core->last_tag};
    status_check(L, to.type ? tyd_ask_to(run->ctx, to.type, to.key, &def) : tyd_ask(run->ctx, &def),
                 about.title);
    if (!about.method) def.opcode = 0;
    await_reply(L, run, &def);
    return 0;
}

static int keep(lua_State *L) {
    tyd_ctx *ctx = actor_run_of(L)->ctx;
    kept_request *kept = lua_newuserdatauv(L, sizeof *kept, 0);
    status_check(L, tyd_request_keep(ctx, tyd_message(ctx), &kept->request), "keep");
    kept->opcode = tyd_message(ctx)->opcode;
    if (luaL_newmetatable(L, KEPT_REQUEST)) {
        lua_pushboolean(L, false);
        lua_setfield(L, -2, "__metatable");
    }
    lua_setmetatable(L, -2);
    return 1;
}

static int answer(lua_State *L) {
    struct run *run = actor_run_of(L);
    const kept_request *kept = luaL_checkudata(L, 1, KEPT_REQUEST);
    const tyd_method *method = protos_find_method(run->build, kept->opcode);
    tyd_status status = lua_toboolean(L, 2) || lua_isnoneornil(L, 3) ? TYD_OK : status_at(L, 3);
    tyd_bytes body = TYD_NO_BODY;
    if (status == TYD_OK && !method) body = argument_body(L, 2, (subject){0});
    if (status == TYD_OK && method && method->reply)
        body = codec_encode(L, 2, method->reply, &run->buffer, 0);
    return status_push_found(L, tyd_request_answer(run->ctx, kept->request, status, body),
                             "answer");
}

static int work(lua_State *L) {
    struct run *run = run_of(L);
    const char *name = luaL_checkstring(L, 1);
    tyd_bytes input = argument_body(L, 2, (subject){0}), result;
    tyd_duration timeout = argument_timeout(L, 3);
    run_pause(L, run);
    tyd_status status = tyd_work_call(run->ctx, name, input, timeout, &result);
    run_go_on(L, run);
    status_check(L, status, name);
    lua_pushlstring(L, result.data, result.size);
    return 1;
}

static const ProtobufCMessageDescriptor *message_at(lua_State *L, int index) {
    return lua_names_need(L, &run_of(L)->build->messages, luaL_checkstring(L, index), "message");
}

static int encode(lua_State *L) {
    tyd_bytes bytes = codec_encode(L, 2, message_at(L, 1), &run_of(L)->buffer, 0);
    lua_pushlstring(L, bytes.data, bytes.size);
    return 1;
}

static int decode(lua_State *L) {
    codec_decode(L, message_at(L, 1), argument_bytes(L, 2), 0);
    return 1;
}

static void open_references(lua_State *L) {
    push_kept(L, KEPT_REFERENCE);
    lua_newtable(L);
    lua_createtable(L, 0, 1);
    lua_pushcfunction(L, make_caller);
    lua_setfield(L, -2, "__index");
    lua_setmetatable(L, -2);
    lua_setfield(L, -2, "__index");
    lua_pushcfunction(L, reference_equals);
    lua_setfield(L, -2, "__eq");
    lua_pushliteral(L, "actor");
    lua_setfield(L, -2, "__name");
    lua_pushboolean(L, false);
    lua_setfield(L, -2, "__metatable");
    lua_pop(L, 1);
}

static void open_messages(lua_State *L) {
    static const luaL_Reg functions[] = {{"actor", reference_new},
                                         {"call", call},
                                         {"send", send_one},
                                         {"send_waiting", send_waiting},
                                         {"ask", ask},
                                         {"keep", keep},
                                         {"answer", answer},
                                         {"work", work},
                                         {"encode", encode},
                                         {"decode", decode},
                                         {0}};
    api_add(L, NULL, functions);
    open_references(L);
}

const struct lua_binding message_binding = {.open = open_messages};

/* Decodes what game code is given, and encodes what it sends. */
#include "typed/methods.h"

#include <tickyard/await.h>
#include <tickyard/persistent.h>

#include "base/thread.h"
#include "saved/fields.h"
#include "scheduler/fiber.h"
#include "typed/decode.h"
#include "typed/encode.h"

/* A program may run a simulation on a stack of its own, far from the thread's. */
enum { STACK_MAX = 65 << 20 };

static tyd_status encode(tyd_ctx *ctx, const ProtobufCMessage *message, dead_memory dead,
                         tyd_bytes *body) {
    *body = TYD_NO_BODY;
    if (!message || !message->descriptor) {
        shard_warn(ctx->shard, ctx->handler->module,
                   "a message is not sent, as it is NULL or was never initialised; begin one with "
                   "its macro, such as ORDER__INIT");
        return TYD_INVALID;
    }
    message_fault fault = {0};
    tyd_status status = message_encode(context_scratch(ctx), message, dead, body, &fault);
    if (status == TYD_INVALID)
        shard_warn(ctx->shard, ctx->handler->module, "a message is not sent: " FAULT_FORMAT,
                   FAULT_WORDS(fault));
    return status;
}

/* Once it has been copied, so that a loop of sends takes no more memory than one. */
static tyd_status done_with(tyd_ctx *ctx, tyd_bytes body, tyd_status status) {
    scratch_give_back(context_scratch(ctx), body.data, body.size);
    return status;
}

/* A client's bad body is its own fault, and no failure of the handler's. */
static tyd_status refuse(tyd_ctx *ctx, const tyd_method *method, const tyd_msg *msg,
                         message_fault fault) {
    struct shard *shard = ctx->shard;
    if (shard_may_log(shard, &shard->bad_bodies))
        shard_log(shard, TYD_LOG_WARNING, ctx->handler->module,
                  "refused a %s from %s: " FAULT_FORMAT, method->name,
                  msg->client.bits ? "a client" : "the game", FAULT_WORDS(fault));
    if (!msg->client.bits) return TYD_INVALID;
    counter_add(&shard->metrics.frames_refused, 1);
    return tyd_reply_status(ctx, msg, TYD_INVALID);
}

/* Not inline, so that the reply's check knows where the handler's stack began. */
static NOINLINE tyd_status invoke(tyd_ctx *ctx, void *state, const void *request, void *reply,
                                  dead_memory *dead) {
    uintptr_t floor = ctx->fiber ? (uintptr_t)ctx->fiber->coroutine.mapping : thread_stack_floor();
    uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    *dead = (dead_memory){floor, here > floor && here - floor <= STACK_MAX ? here - floor : 0};
    return ctx->handler->method->invoke(ctx->handler->typed_fn, ctx, state, request, reply);
}

static ProtobufCMessage *decode_request(struct scratch *memory, const tyd_method *method,
                                        const tyd_msg *msg, message_fault *fault) {
    return message_decode(memory, method->request ? method->request : descriptor_of_no_fields(),
                          msg->body, msg->client.bits, fault);
}

tyd_status method_check_and_run(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    struct scratch *memory = context_scratch(ctx);
    message_fault fault;
    decode_request(memory, ctx->handler->method, msg, &fault);
    if (fault.cause) return refuse(ctx, ctx->handler->method, msg, fault);
    if (memory->has_run_out) return TYD_NO_MEMORY;
    return ((tyd_handler_fn *)ctx->handler->typed_fn)(ctx, state, msg);
}

tyd_status method_run(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    const tyd_method *method = ctx->handler->method;
    struct scratch *memory = context_scratch(ctx);
    if (ctx->fiber) ctx->fiber->is_typed = true;
    message_fault fault;
    ProtobufCMessage *request = decode_request(memory, method, msg, &fault);
    if (fault.cause) return refuse(ctx, method, msg, fault);
    ProtobufCMessage *reply = method->reply ? message_new(memory, method->reply) : NULL;
    if (memory->has_run_out) return TYD_NO_MEMORY;

    dead_memory dead;
    TYD_TRY(invoke(ctx, state, request, reply, &dead));
    if (memory->has_run_out) return TYD_NO_MEMORY;
    if (!ctx->request || ctx->is_answered) return TYD_OK;
    tyd_bytes body = TYD_NO_BODY;
    if (reply) TYD_TRY(encode(ctx, reply, dead, &body));
    return tyd_reply(ctx, msg, body);
}

tyd_status tyd_encode(tyd_ctx *ctx, const ProtobufCMessage *message, tyd_bytes *body) {
    return body ? encode(ctx, message, (dead_memory){0}, body) : TYD_INVALID;
}

void *tyd_decode(tyd_ctx *ctx, const ProtobufCMessageDescriptor *descriptor, tyd_bytes body) {
    if (!descriptor || !body_is_valid(body)) return NULL;
    message_fault fault;
    void *message = message_decode(context_scratch(ctx), descriptor, body, true, &fault);
    if (fault.cause && shard_may_log(ctx->shard, &ctx->shard->bad_bodies))
        shard_log(ctx->shard, TYD_LOG_WARNING, ctx->handler->module,
                  "refused a body: " FAULT_FORMAT, FAULT_WORDS(fault));
    return message;
}

static tyd_status encode_request(tyd_ctx *ctx, const tyd_method *method, const void *request,
                                 tyd_bytes *body) {
    *body = TYD_NO_BODY;
    return method->request ? tyd_encode(ctx, request, body) : TYD_OK;
}

tyd_status tyd_method_send(tyd_ctx *ctx, const tyd_method *method, const tyd_target *to,
                           const void *request) {
    tyd_bytes body;
    TYD_TRY(encode_request(ctx, method, request, &body));
    return done_with(ctx, body,
                     to->type ? tyd_send_to(ctx, to->type, to->key, method->opcode, body)
                              : tyd_send(ctx, to->actor, method->opcode, body));
}

static tyd_status decode_reply(tyd_ctx *ctx, const tyd_method *method, tyd_bytes answer,
                               ProtobufCMessage **reply) {
    message_fault fault;
    *reply = message_decode(&ctx->fiber->holdings.decoded, method->reply, answer, false, &fault);
    if (*reply) return TYD_OK;
    if (!fault.cause) return TYD_NO_MEMORY;
    shard_warn(ctx->shard, ctx->handler->module, "refused the reply to a %s: " FAULT_FORMAT,
               method->name, FAULT_WORDS(fault));
    return TYD_INVALID;
}

static tyd_status call(tyd_ctx *ctx, const tyd_method *method, tyd_target to, tyd_bytes body,
                       tyd_bytes *answer) {
    if (to.type && !method->timeout)
        return tyd_call_to(ctx, to.type, to.key, method->opcode, body, answer);
    if (to.type) TYD_TRY(tyd_actor_for(ctx, to.type, to.key, &to.actor));
    return tyd_call_within(ctx, to.actor, method->opcode, body, method->timeout, answer);
}

tyd_status tyd_method_call(tyd_ctx *ctx, const tyd_method *method, const tyd_target *to,
                           const void *request, void *reply) {
    tyd_bytes body, answer = TYD_NO_BODY;
    ProtobufCMessage *decoded = NULL;
    tyd_status status = encode_request(ctx, method, request, &body);
    if (status == TYD_OK) status = call(ctx, method, *to, body, &answer);
    if (status == TYD_OK && reply) status = decode_reply(ctx, method, answer, &decoded);
    if (reply) memcpy(reply, &decoded, sizeof(void *));
    tyd_release(ctx, answer);
    return done_with(ctx, body, status);
}

tyd_status tyd_method_push(tyd_ctx *ctx, const tyd_method *method, tyd_client client,
                           const void *message) {
    tyd_bytes body;
    TYD_TRY(tyd_encode(ctx, message, &body));
    return done_with(ctx, body, tyd_client_push(ctx, client, method->opcode, body));
}

tyd_status tyd_method_broadcast(tyd_ctx *ctx, const tyd_method *method, const tyd_group *group,
                                const void *message) {
    tyd_bytes body;
    TYD_TRY(tyd_encode(ctx, message, &body));
    return done_with(ctx, body, tyd_group_broadcast(ctx, *group, method->opcode, body));
}

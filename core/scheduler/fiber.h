/* A fiber is a stack that an actor borrows for one message, so that its handler can wait. */
#pragma once

#include "base/coroutine.h"
#include "scheduler/shard.h"

/* See holdings.h. */
struct holdings {
    struct envelope *replies; /* the latest first */
    size_t reply_bytes;
    struct scratch decoded; /* replies of typed calls */
    list in_readers;        /* once it has read any shared data */
    uint64_t read_with;     /* the versions that its core had followed at the last reading */
    struct shared_version **versions;
    size_t version_count;
};

struct fiber {
    coroutine coroutine;
    struct tyd_ctx ctx;
    struct fiber *next_made;
    list link;                 /* among the free, or those whose deadline is not in the wheel yet */
    struct envelope *envelope; /* that it is handling */
    uint8_t tier;
    bool runs_stop_hooks;
    bool was_cancelled; /* it has been told to unwind */
    bool is_finished;
    bool is_typed; /* so its scratch holds its request and its reply */

    struct {
        wait_kind kind;
        tyd_status outcome; /* once it is over; until then, what its deadline would give */
        uint64_t token;
        tyd_time deadline;
        tyd_timer alarm; /* none until the step ends */
        uint64_t target; /* the actor that it has sent something to */
        envelope_kind sent;
        bool is_blocked; /* it can't end until that actor runs */
        tyd_job *job;
        tyd_bytes reply;
        uint64_t drain; /* its number among drains of the whole runtime */
    } wait;
    uint64_t unborn_heir; /* while it waits for that to start */
    uint32_t wait_count;
    uint32_t hurries; /* since its actor last waited for its turn */
    struct holdings holdings;
    struct scratch scratch;
};

/* It lasts until the running code returns, or a little longer. */
static inline struct scratch *context_scratch(const tyd_ctx *ctx) {
    struct shard *shard = ctx->shard;
    if (ctx->fiber) return &ctx->fiber->scratch;
    uint64_t user = counter_get(&shard->metrics.messages);
    if (shard->scratch_user != user && scratch_is_used(&shard->scratch))
        scratch_empty(&shard->scratch);
    shard->scratch_user = user;
    return &shard->scratch;
}

/* In the token of a transaction's wait for an actor that is no member. */
#define WAIT_IS_IN_TRANSACTION (UINT64_C(1) << 62)

/* The actor's fiber, if that has a wait open. */
static inline struct fiber *waiting_fiber(const struct shard *shard, const struct actor *actor) {
    if (!(actor->flags & ACTOR_HAS_FIBER)) return NULL;
    struct fiber *fiber = actor_extras(shard, actor)->fiber;
    return fiber->wait.kind != WAIT_NONE ? fiber : NULL;
}

/* Whether the running code has been told to unwind, and is doing so with this status. */
static inline bool is_unwinding(const tyd_ctx *ctx, tyd_status status) {
    return status == TYD_CANCELLED && ctx->fiber && ctx->fiber->was_cancelled;
}

/* A wait holds a fiber until an answer, its deadline or a cancellation, whichever is first. */
#pragma once

#include <tickyard/await.h>

#include "request/state.h"
#include "scheduler/fiber.h"

/* TYD_CANNOT_AWAIT, or TYD_NO_MEMORY if the handler has no stack. */
tyd_status wait_check(tyd_ctx *ctx);

/* Before game code waits for something that is no part of its transaction, if it is in one. */
static inline tyd_status wait_prepare(tyd_ctx *ctx, wait_kind kind, tyd_duration *timeout) {
    return ctx->output ? ctx->shard->wiring->transaction.before_wait(ctx, kind, timeout) : TYD_OK;
}

/* Checks that the running code may wait, and opens a wait for the caller to set going. */
tyd_status wait_begin(tyd_ctx *ctx, wait_kind kind, tyd_duration timeout);

/* Ends an open wait. */
void wait_end(struct shard *shard, struct fiber *fiber, tyd_status outcome);

/* Tells the handler to unwind. The wait ends with TYD_CANCELLED only if what it asked for will
 * never happen. Otherwise it goes on, for the true outcome. */
void wait_cancel(struct shard *shard, struct fiber *fiber);

/* Suspends the fiber unless its wait has ended already, and returns the outcome. */
tyd_status wait_for_outcome(struct fiber *fiber);

/* The same, with the answer's body, which is kept only if `reply` is not NULL. */
static ALWAYS_INLINE tyd_status wait_for_reply(struct fiber *fiber, tyd_bytes *reply) {
    tyd_status status = wait_for_outcome(fiber);
    if (reply) {
        *reply = fiber->wait.reply;
    } else if (fiber->wait.reply.size > 0) {
        tyd_release(&fiber->ctx, fiber->wait.reply);
    }
    return status;
}

/* Takes a KIND_RETURN, unless it returns an error. */
tyd_status waits_receive_return(struct shard *shard, struct actor *actor, struct envelope *answer);

/* Enters the deadlines of the waits that have outlasted the step. Most calls never need one. */
void waits_arm(struct shard *shard);

/* For a wait whose alarm has fired. */
void wait_expire(struct shard *shard, struct fiber *fiber);

/* For shutdown: cancels the sleeps that end after `horizon`, and drains of the whole runtime. */
void waits_set_horizon(struct shard *shard, tyd_time horizon);

/* Requests, from actors and from clients. The asker's record of one is its deadline timer, so
 * whichever of the answer and the deadline takes that timer first ends the request. */
#pragma once

#include "timer/actor_timers.h"

/* A handler never gets a body of a size that it does not take. */
static inline void outcome_check_size(const struct handler *handler, tyd_msg *msg) {
    if (handler_accepts(handler, msg->body.size)) return;
    if (msg->status == TYD_OK) msg->status = TYD_BAD_SIZE;
    msg->body = TYD_NO_BODY;
}

/* Whether the `requests` limit is hit, which is then counted. */
static inline bool requests_are_full(struct shard *shard) {
    metrics *counts = &shard->metrics;
    return limit_is_hit(&counts->requests, shard_limits(shard)->requests, &counts->limit_requests);
}

/* Starts the deadline of a request by the running actor. The caller fills in its `request`. */
tyd_status request_open(tyd_ctx *ctx, uint16_t reply_opcode, tyd_duration timeout,
                        struct actor_timer **deadline, tyd_timer *id);

/* For a request whose job has come back. */
void request_forget_job(struct shard *shard, tyd_timer id);

/* The envelope of a request's answer, with success and no body. NULL if memory runs out. */
struct envelope *request_new_answer(struct shard *shard, const struct envelope *request);

/* As tyd_reply, but leaves the answer, if one is wanted, for the caller to dispatch. */
tyd_status request_make_reply(tyd_ctx *ctx, const tyd_msg *msg, tyd_bytes body,
                              struct envelope **made);

/* Turns a request into its answer, with no body, and sends that. */
void request_answer_with(struct shard *shard, struct envelope *request, tyd_status status);

/* Ends a request of any kind, which it takes. Unless it has an answer already, it gets `status`,
 * or TYD_NO_REPLY for TYD_OK. A frame's credit goes back to its client. */
void request_finish(struct shard *shard, struct envelope *request, tyd_status status,
                    bool is_answered);

/* Takes a KIND_REPLY for the asker, unless it returns an error. */
tyd_status request_receive_reply(struct shard *shard, struct actor *asker, struct envelope *reply);

/* Ends the asker's record, fills in the rest of `msg`, and returns the handler for it.
 * NO_HANDLER if the asker has given the request up. */
uint16_t request_conclude(struct shard *shard, tyd_timer id, tyd_msg *msg);

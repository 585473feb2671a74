/* Requests, from actors and from clients. The asker's record of one is its deadline timer, so
 * whichever of the answer and the deadline takes that timer first ends the request. */
#pragma once

#include "request/state.h"
#include "timer/actor_timers.h"

/* Whether the `requests` limit is hit, which is then counted. */
static inline bool requests_are_full(struct shard *shard) {
    metrics *counts = &shard->metrics;
    return limit_is_hit(&counts->requests, shard_limits(shard)->requests, &counts->limit_requests);
}

/* Starts the deadline of a request by the running actor. The caller fills in its `request`. */
tyd_status request_open(tyd_ctx *ctx, uint16_t reply_opcode, tyd_duration timeout,
                        struct actor_timer **deadline, tyd_timer *id);

/* For a request whose job has come back, or has been given up. */
static inline void request_forget_job(struct actor_timer *deadline) {
    deadline->base.role = ROLE_DEADLINE;
    deadline->request.asked = 0;
}

/* As dispatch, with a short way to a caller on this core. */
void answer_send(struct shard *shard, struct envelope *answer);

/* Takes a KIND_REPLY for the asker, unless it returns an error. */
tyd_status request_receive_reply(struct shard *shard, struct actor *asker, struct envelope *reply);

/* Ends the asker's record, fills in the rest of `msg`, and returns the handler for it.
 * NO_HANDLER if the asker has given the request up. */
uint16_t request_conclude(struct shard *shard, tyd_timer id, tyd_msg *msg);

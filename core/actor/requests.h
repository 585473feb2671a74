/* Requests, from actors and from clients. The asker's record of one is its deadline timer, so
 * whichever of the answer and the deadline takes that timer first ends the request. */
#pragma once

#include "actor/timers.h"

/* A registry's item: a request that an actor will answer later. */
struct kept_request {
    alignas(16) uint32_t generation;
    uint32_t keeper; /* its slot in the roster */
    uint32_t previous;
    uint32_t next;           /* among the keeper's */
    struct envelope *answer; /* addressed already, so that it can always be sent */
};

/* A handler never gets a body of a size that it does not take. */
static inline void outcome_check_size(const struct handler *handler, tyd_msg *msg) {
    if (handler_accepts(handler, msg->body.size)) return;
    if (msg->status == TYD_OK) msg->status = TYD_BAD_SIZE;
    msg->body = TYD_NO_BODY;
}

/* Starts the deadline of a request by the running actor. The caller fills in its `request`. */
tyd_status request_open(tyd_ctx *ctx, uint16_t reply_opcode, tyd_duration timeout,
                        struct actor_timer **deadline, tyd_timer *id);

/* For a request whose job has come back. */
void request_forget_job(struct shard *shard, tyd_timer id);

/* Ends a KIND_ASK or KIND_FRAME, which it takes. Unless it has an answer already, it gets `status`,
 * or TYD_NO_REPLY for TYD_OK. A frame's credit goes back to its client. */
void request_finish(struct shard *shard, struct envelope *request, tyd_status status,
                    bool is_answered);

/* Takes a KIND_REPLY for the asker, unless it returns an error. */
tyd_status request_receive_reply(struct shard *shard, struct actor *asker, struct envelope *reply);

/* Ends the asker's record, fills in the rest of `msg`, and returns the handler for it. */
uint16_t request_conclude(struct shard *shard, tyd_timer id, tyd_msg *msg);

/* Answers everything that a stopping actor has kept. */
void requests_end_kept(struct shard *shard, struct actor *actor);

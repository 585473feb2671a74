/* Requests, from actors and from clients. The asker's record of one is its deadline timer, so
 * whichever of the answer and the deadline takes that timer first ends the request. */
#pragma once

#include "actor/shard.h"

/* A registry's item: a request that an actor will answer later. */
struct kept_request {
    alignas(16) uint32_t generation;
    uint32_t keeper; /* its slot in the roster */
    uint32_t previous;
    uint32_t next;           /* among the keeper's */
    struct envelope *answer; /* addressed already, so that it can always be sent */
};

static inline uint16_t status_on_wire(tyd_status status) {
    return (uint16_t)(status >= 0 && status <= UINT16_MAX ? status : TYD_FAILED);
}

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

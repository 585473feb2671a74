/* Answers a request of any kind with a bare status. */
#pragma once

#include "scheduler/shard.h"

/* Turns a request into its answer, with no body, and sends that. */
void request_answer_with(struct shard *shard, struct envelope *request, tyd_status status);

/* Ends a request of any kind, which it takes. Unless it has an answer already, it gets `status`,
 * or TYD_NO_REPLY for TYD_OK. A frame's credit goes back to its client. */
void request_finish(struct shard *shard, struct envelope *request, tyd_status status,
                    bool is_answered);

/* The same, but returns what is to be sent, or NULL. */
struct envelope *request_close(struct shard *shard, struct envelope *request, tyd_status status,
                               bool is_answered);

/* For the wiring. The second is for a watch or a drain, whose actor's absence is no loss. */
void request_bounce(struct shard *shard, struct envelope *request, tyd_status reason);
void request_bounce_uncounted(struct shard *shard, struct envelope *request, tyd_status reason);
void request_discard(struct shard *shard, struct envelope *request);
void answer_bounce(struct shard *shard, struct envelope *answer, tyd_status reason);

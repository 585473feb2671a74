/* An actor's first turn, and its last. */
#pragma once

#include "turn/state.h"

/* Runs each `on_start` for a KIND_START, which it takes. */
void actor_start(tyd_ctx *ctx, struct envelope *envelope);

/* In the turn of an actor that is stopping or failing: runs each `on_stop` that it is owed, and
 * then frees it, or holds it for its restart. */
void actor_run_stop_hooks(tyd_ctx *ctx);
void actor_end(struct shard *shard, struct actor *actor);

/* Tells the senders of what a stopping actor will never handle. */
void actor_return_mail(struct shard *shard, struct actor *actor);

/* An actor's life: spawn, start, stop. */
#pragma once

#include "scheduler/shard.h"

/* Spawns an actor on this core for the runtime. `name` may be NULL. */
tyd_status life_spawn(struct shard *shard, const struct actor_type *type, const char *name,
                      tyd_bytes argument, uint64_t *id);

/* Spawns a persistent actor on its key's core. TYD_EXISTS. */
tyd_status life_spawn_persistent(struct shard *shard, uint32_t core, const struct actor_type *type,
                                 const actor_name *name, tyd_bytes key, uint64_t *id);

/* Takes a KIND_SPAWN from another core, unless it returns an error. */
tyd_status life_receive_spawn(struct shard *shard, struct envelope *order);

/* Notes that a part's hook is about to run, and returns the state for it. */
static inline void *life_enter_hook(tyd_ctx *ctx, const struct actor_part *part, hook_kind hook) {
    context_enter(ctx, &ctx->shard->handlers[part->hooks + hook]);
    counter_add(&ctx->handler->calls, 1);
    ctx->msg = NULL;
    return actor_state(ctx->actor, ctx->handler);
}

/* Runs each `on_start` for a KIND_START, which it takes. */
void life_start(tyd_ctx *ctx, struct envelope *envelope);

/* Has the actor stop before its next message, or after those that it has now. */
void life_stop(struct shard *shard, struct actor *actor);
void life_retire(struct shard *shard, struct actor *actor);

/* In the turn of an actor that is stopping or failing: runs each `on_stop` that it is owed, and
 * then frees it, or holds it for its restart. */
void life_run_stop_hooks(tyd_ctx *ctx);
void life_end(struct shard *shard, struct actor *actor);

/* Tells the senders of what a stopping actor will never handle. */
void life_return_mail(struct shard *shard, struct actor *actor);

/* Frees an actor's slot and id, after telling the senders of what is in it. */
void life_vacate(struct shard *shard, struct actor *slot, uint64_t id, bool was_lent,
                 tyd_status reason);

/* As life_stop, but its mail is not refused. One with an heir passes that on. Any other is
 * persistent and has started: it keeps its id and its mailbox, and starts again if it has mail. */
void life_rest(struct shard *shard, struct actor *actor);

/* The core that a key belongs to. */
uint32_t core_for_key(const struct runtime_shared *shared, uint64_t key);

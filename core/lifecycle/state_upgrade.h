/* Brings an actor's state to the layout of the core's present code. */
#pragma once

#include "scheduler/shard.h"

/* Gives an actor its type of the core's catalog. A part that is new is idle in one that has
 * started. False if a hook fails or memory runs out, when it keeps its type and state, and ends. */
bool state_upgrade(struct shard *shard, struct actor *actor);

/* Ends an actor, on its old code, that could not migrate. */
void state_upgrade_fail(struct shard *shard, struct actor *actor, tyd_status status);

static inline bool state_is_readable(const struct actor_type *type, state_layout given) {
    state_layout own = layout_of(type);
    return given.version == own.version ? given.size == own.size
                                        : given.version < own.version && type->def.on_migrate;
}

/* TYD_UNSUPPORTED if it is not readable. */
tyd_status state_init_from_older(struct shard *shard, struct actor *actor, tyd_bytes seed,
                                 state_layout layout);

/* Fills in zeroed state from `seed`, the start of some state with that layout. */
static inline tyd_status state_init(struct shard *shard, struct actor *actor, tyd_bytes seed,
                                    state_layout layout) {
    if (seed.size == 0) return TYD_OK;
    if (UNLIKELY(layout.version != actor->type->def.state_version ||
                 layout.size != actor->type->def.state_size))
        return state_init_from_older(shard, actor, seed, layout);
    memcpy(actor->state, seed.data, seed.size);
    return TYD_OK;
}

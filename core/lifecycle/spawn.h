/* Gives an actor its slot, id and name, and takes them back. */
#pragma once

#include "scheduler/shard.h"

/* Spawns an actor on this core for the runtime. `name` may be NULL. */
tyd_status actor_spawn(struct shard *shard, const struct actor_type *type, const char *name,
                       tyd_bytes argument, uint64_t *id);

/* Spawns a persistent actor on its key's core. TYD_EXISTS. */
tyd_status actor_spawn_persistent(struct shard *shard, uint32_t core, const struct actor_type *type,
                                  const actor_name *name, tyd_bytes key, uint64_t *id);

/* Takes a KIND_SPAWN from another core, unless it returns an error. */
tyd_status spawn_receive(struct shard *shard, struct envelope *order);

/* Frees an actor's slot and id, after telling the senders of what is in it. */
void actor_vacate(struct shard *shard, struct actor *slot, uint64_t id, bool was_lent,
                  tyd_status reason);

/* The core that a key belongs to. */
uint32_t core_for_key(const struct runtime_shared *shared, uint64_t key);

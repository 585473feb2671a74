/* Gives an actor its slot, id and name, and takes them back. */
#pragma once

#include "scheduler/shard.h"

/* Spawns an actor on this core for the runtime. `name` may be NULL. */
tyd_status actor_spawn(struct shard *shard, const struct actor_type *type, const char *name,
                       uint64_t *id);

/* Spawns a service, whose id and name a reload has taken for it. Otherwise it gives those back, as
 * it does for a type that is retired. TYD_NOT_FOUND for that, TYD_LIMIT, TYD_NO_MEMORY. */
tyd_status actor_spawn_service(struct shard *shard, const struct actor_type *type, uint64_t id);

/* Gives a persistent actor of this core a life, and ends one. Its id stays claimed between them. */
tyd_status actor_revive(struct shard *shard, const struct actor_type *type, uint64_t id,
                        const actor_name *name, struct actor **actor);
void actor_lie_down(struct shard *shard, struct actor *actor);

/* Takes a KIND_SPAWN that is undone before it has gone, and gives its id and name back. */
void spawn_discard(struct shard *shard, struct envelope *order);

/* Takes a KIND_SPAWN from another core, unless it returns an error. */
tyd_status spawn_receive(struct shard *shard, struct envelope *order);

/* Frees an actor's slot and id, after telling the senders of what is in it. */
void actor_vacate(struct shard *shard, struct actor *slot, uint64_t id, bool was_lent,
                  tyd_status reason);

/* Gives a name an id that has no actor yet, for actor_revive. TYD_LIMIT, TYD_NO_MEMORY. */
tyd_status actor_reserve(struct shard *shard, const char *name, uint64_t *id);

/* Whether another node's KIND_SPAWN suits this build's type: TYD_INVALID, TYD_UNSUPPORTED. */
tyd_status spawn_check_far(const struct envelope *order, const struct actor_type *type);

/* False if a KIND_SPAWN has none. */
bool spawn_name(const struct envelope *order, actor_name *name);

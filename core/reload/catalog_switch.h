/* How a core takes up the catalog of a reload. It switches all its actors at once, between two
 * handlers, apart from those that are in the middle of one. Those keep their catalog, and so its
 * code, until they are through, and so does each job.
 *
 * A catalog is held by each core until it has moved on, by those actors and jobs, by the host while
 * it is the latest, and by other threads that read it. The host retires what nothing holds. */
#pragma once

#include <semaphore.h>

#include "scheduler/shard.h"

struct catalog_switch {
    _Atomic(struct catalog *) latest;
    _Atomic uint32_t cores_behind;
    _Atomic uint64_t failed_migrations; /* as the cores took up the latest */
    sem_t followed;                     /* posted when no core is behind */
    sem_t released;                     /* posted when a catalog or a build loses its last hold */
};

/* Between handlers, once catalog_switch_has_news. */
static inline bool catalog_switch_has_news(struct shard *shard) {
    return atomic_load(&shard->catalog_switch->latest) != shard->catalog;
}

/* Between handlers: takes up the latest, if there is news. */
void catalog_switch_follow(struct shard *shard);

/* Switches an actor that was left behind, unless it will run no more code. */
void catalog_switch_catch_up(struct shard *shard, struct actor *actor);

void catalog_switch_validate(const struct shard *shard);

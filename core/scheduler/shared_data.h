/* A core's view of the data that modules share. */
#pragma once

#include "scheduler/shard.h"

static inline bool shared_data_has_news(struct shard *shard) {
    return atomic_load(&shard->last_version->next) != NULL;
}

/* Between handlers: takes up every new version. */
void shared_data_follow(struct shard *shard);

/* Lets go of what a module has shared. */
void shared_data_forget(struct shard *shard, const struct module *module);

/* Has all cores see a chain of versions that no core has shared, unless there is a later version
 * than this core has followed: false. */
bool shared_data_append(struct shard *shard, struct shared_version *first);

/* Lets go of them all, once every core has stopped. */
void shared_data_free(struct shard *shard);

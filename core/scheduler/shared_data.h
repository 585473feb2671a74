/* The data that modules share among the cores. Each change is a version, appended to one list that
 * every core follows, so a single write makes it visible to all of them. */
#pragma once

#include <stdatomic.h>

#include "catalog/catalog.h"

struct shard;

struct shared_version {
    _Atomic(struct shared_version *) next;
    _Atomic uint32_t holds; /* each core has one until it moves on, and one until it is replaced */
    uint32_t core;          /* that shared it */
    const struct module *module; /* NULL in the list's head, which is never freed */
    struct build *build;         /* that shared it, and stays loaded to free it */
    void *data;
};

/* What a core sees of one module's. */
struct shared_view {
    struct shared_version *held;
    const void *data; /* ahead of `held`, in the step that has shared it */
    uint64_t since;   /* the versions that the core had followed when it could first be read */
};

void shared_version_release(struct shard *shard, struct shared_version *shared_version);

/* Between handlers: takes up every new version. */
void shared_data_follow(struct shard *shard);

/* Lets go of them all, once every core has stopped. */
void shared_data_free(struct shard *shard);

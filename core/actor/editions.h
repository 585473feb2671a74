/* The data that modules share among the cores. Each change is an edition, appended to one list that
 * every core follows, so a single write makes it visible to all of them. */
#pragma once

#include <stdatomic.h>

#include "actor/catalog.h"

struct shard;

struct edition {
    _Atomic(struct edition *) next;
    _Atomic uint32_t holds; /* each core has one until it moves on, and one until it is replaced */
    uint32_t core;          /* that shared it */
    const struct module *module; /* NULL in the list's head, which is never freed */
    struct build *build;         /* that shared it, and stays loaded to free it */
    void *data;
};

/* What a core sees of one module's. */
struct edition_view {
    struct edition *held;
    const void *data; /* ahead of `held`, in the step that has shared it */
    uint64_t since;   /* the editions that the core had followed when it could first be read */
};

void edition_release(struct shard *shard, struct edition *edition);

/* Between handlers: takes up every new edition. */
void editions_follow(struct shard *shard);

/* Lets go of them all, once every core has stopped. */
void editions_free(struct shard *shard);

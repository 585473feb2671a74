/* What an actor's `on_describe` hooks say of it. */
#pragma once

#include "scheduler/shard.h"

typedef struct {
    char name[TYD_NAME_MAX + 1];
    uint64_t actor;
} described_link;

struct tyd_description {
    char name[TYD_NAME_MAX + 1]; /* or "" */
    uint64_t client;             /* or 0 */
    size_t link_count;
    described_link links[TYD_LINKS_MAX];
};

/* Adds to a description, between handlers. Returns how many hooks it has run. */
unsigned description_run(struct shard *shard, struct actor *actor, tyd_description *self);

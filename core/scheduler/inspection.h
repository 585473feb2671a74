/* Runs an actor's `on_inspect` hooks. */
#pragma once

#include "scheduler/shard.h"

/* Zero it, and set the first two. */
struct tyd_inspection {
    const char *view;
    bool (*take)(tyd_inspection *self, const char *section, const tyd_field *fields, size_t count);
    const char *module;
    uint64_t cursor;
    uint8_t part;
    bool is_full;
};

/* Between handlers. Returns whether it is over, or must be called again. */
bool inspection_run(struct shard *shard, struct actor *actor, tyd_inspection *self);

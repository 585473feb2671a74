/* Runs an actor's `on_describe` hooks. */
#pragma once

#include "base/description.h"
#include "scheduler/shard.h"

/* Adds to a description, between handlers. Returns how many hooks it has run. */
unsigned description_run(struct shard *shard, struct actor *actor, tyd_description *self);

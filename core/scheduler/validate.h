/* Checks the scheduler's invariants between two steps, and aborts if one is broken. */
#pragma once

#include "scheduler/shard.h"

void scheduler_validate(const struct shard *shard);

/* Refuses a wait that could never end. */
#pragma once

#include "scheduler/shard.h"

/* Notes that an envelope's sender can't go on until `actor` has run. TYD_DEADLOCK. */
tyd_status deadlock_check(struct shard *shard, struct actor *actor,
                          const struct envelope *envelope);

/* Finds waits that could never end. Of those in a circle, a transaction gives way if there is one,
 * and otherwise the last to begin is refused. */
#pragma once

#include "scheduler/shard.h"

/* Notes that an envelope's sender can't go on until `actor` has run. TYD_DEADLOCK, and
 * STATUS_GIVE_WAY. A circle that crosses cores is found later, and the answer comes then. */
tyd_status deadlock_check(struct shard *shard, struct actor *actor,
                          const struct envelope *envelope);

/* Takes a KIND_PROBE. */
tyd_status deadlock_receive_probe(struct shard *shard, struct actor *actor,
                                  struct envelope *envelope);

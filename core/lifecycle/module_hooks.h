/* Starts and stops modules on a core, in the order of their loading. */
#pragma once

#include "scheduler/shard.h"

/* Starts the first that has not been. After an error, which it words, that one stays so. */
tyd_status module_start_next(struct shard *shard, tyd_error *error);

/* Stops the last that has been started. */
void module_stop_last(struct shard *shard);

/* Words a failure to start a "module" or a "service". Returns `status`. */
tyd_status fail_to_start(tyd_error *error, const struct shard *shard, const char *what,
                         const char *name, tyd_status status);

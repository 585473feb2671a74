/* Names what has held up a shutdown. */
#pragma once

#include "scheduler/shard.h"

/* Logs the first few actors and jobs that still have something to do. */
void shutdown_report(struct shard *shard);

/* Names what has held up a shutdown. */
#pragma once

#include "actor/shard.h"

/* Logs the first few actors and jobs that still have something to do. */
void stragglers_report(struct shard *shard);

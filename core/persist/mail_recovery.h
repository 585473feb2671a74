/* Finds the mail that is in the store and not in memory: an earlier run's, or in a cluster, what a
 * move has dropped. */
#pragma once

#include "persist/mail.h"

/* Whether a node's scan must deliver an entry: it is this core's, and no copy will come. */
bool mail_is_due(const struct shard *shard, const tyd_entry *stored);

/* TYD_NOT_FOUND if it is not due, or its type or handler is not loaded. TYD_NO_MEMORY. */
tyd_status mail_take_stored(struct shard *shard, const tyd_entry *stored);

/* For a runtime that is no node, and has had no persistent type so far. Before the cores start, it
 * delivers what it can. The rest is stranded. TYD_STORE_FAILED, TYD_NO_MEMORY. */
tyd_status mail_recover(struct runtime_shared *shared, bool cores_are_running, tyd_error *error);

/* Delivers what the core's catalog has a handler for by now. */
void mail_deliver_stranded(struct shard *shard);

/* Looks at each loaded actor in turn: to save its lazy fields, and to see if it can leave memory.
 */
#pragma once

#include "persist/state.h"

/* Has it looked at after the next `save_interval`. */
void idle_watch(struct records *all, struct record *record);

/* For each message but the alarm of its durable timers. */
static inline void idle_note_use(const struct shard *shard, struct record *record) {
    record->used_at = shard_now(shard);
    record->was_used = true;
}

void idle_serve(struct shard *shard);
bool idle_has_news(struct shard *shard);
tyd_time idle_deadline(struct shard *shard);

/* Whether it has timers or subscriptions, which only another start would bring back. */
bool idle_would_be_missed(const struct shard *shard, const struct record *record);

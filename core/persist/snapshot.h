/* Brings a record's image up to its messages and timers, and those back to its image. */
#pragma once

#include "persist/state.h"

static inline bool record_is_touched(const struct record *record) {
    for (size_t i = 0; i < record->actor->type->part_count; i++) {
        if (saved_message_is_touched(&record->messages[i])) return true;
    }
    return record->is_touched;
}

/* Encodes the record, and compares that with its image. A failure is logged: TYD_LIMIT past
 * TYD_VALUE_MAX, TYD_INVALID, TYD_NO_MEMORY, and TYD_FAILED if it is broken. */
tyd_status snapshot_take(struct shard *shard, struct record *record, snapshot *taken);

/* Packs the changes that bring the store from the record's image to this one. */
void snapshot_pack(const struct record *record, const snapshot *taken, tyd_writer *packed);

/* Swaps it with the record's image, unless it is no change. */
void snapshot_swap(struct record *record, snapshot *other);

/* Gives the record's messages and timers what an image of this build's has. */
void snapshot_restore(struct shard *shard, struct record *record, tyd_bytes image);

/* Once no game code points into the messages, and they show the record's image. */
void snapshot_settle(struct shard *shard, struct record *record);

/* Saves the record's image if its lazy fields are ahead of the store, and no transaction is in the
 * way. False if they stay so. */
bool snapshot_save_lazily(struct shard *shard, struct record *record);

/* Starts a job from request_to_commit whose outcome is certain. */
void commit_queue(struct shard *shard, tyd_job *job);

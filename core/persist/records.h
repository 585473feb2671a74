/* A persistent actor's life: it is made for a message, loaded, and let go once it is saved. */
#pragma once

#include "persist/directory.h"

/* How often a bound client's node says that it is still there. */
#define HOLD_PERIOD TYD_SEC(5)

void records_init(struct records *self, struct shard *shard, struct persistence *shared);
void records_free(struct shard *shard);

/* For the wiring. */
tyd_status records_revive(struct shard *shard, const struct envelope *envelope);
tyd_status records_receive_wake(struct shard *shard, struct actor *actor, struct envelope *wake);

/* On a fiber, before the start hooks. It begins their transaction, even if it fails. */
tyd_status record_load(tyd_ctx *ctx);

/* After that transaction. */
void record_note_start(struct shard *shard, struct record *record, tyd_status outcome);

/* As state_upgrade, with its saved messages too. */
bool record_upgrade(struct shard *shard, struct record *record);

/* As the core takes up a catalog: what has waited for code to handle it is tried again. */
void records_follow_catalog(struct shard *shard);

/* After the stop hooks. False if the actor has paused, until it is saved. */
bool record_finish(struct shard *shard, struct record *record);

/* Frees it, and leaves its key with no actor. */
void record_let_go(struct shard *shard, struct record *record);

/* After the turns: saves, lets go, tries mail again and scans, as is due. */
void records_serve(struct shard *shard);
tyd_time records_deadline(struct shard *shard);
bool records_are_idle(const struct shard *shard);
void records_validate(const struct shard *shard);

/* Once the core has ended: how many of its actors have changes that are not on the disk. */
uint64_t records_count_lost(struct shard *shard);

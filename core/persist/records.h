/* Loads persistent actors, looks at them in turn, and lets them go. */
#pragma once

#include "persist/state.h"

void records_init(struct records *self, struct shard *shard);
void records_free(struct shard *shard);

/* On a fiber, before the start hooks. If this fails so does the actor, which changes nothing. */
tyd_status record_load(tyd_ctx *ctx);

/* Its actor has given a stack back. */
void record_settle(struct shard *shard, struct record *record);

/* After the stop hooks. */
void record_let_go(struct shard *shard, struct actor *actor);

/* After the turns: takes the snapshots, tries the saves and makes the scan that are due. */
void records_serve(struct shard *shard);

tyd_time records_deadline(struct shard *shard);
bool records_are_idle(const struct shard *shard);
void records_validate(const struct shard *shard);

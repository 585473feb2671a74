/* Loads persistent actors, looks at them in turn, and lets them go. */
#pragma once

#include "persist/record.h"

extern const struct persistence records_persistence;

void records_init(struct records *self, struct shard *shard);
void records_free(struct records *self);

/* Ends a step: takes the snapshots, tries the saves and makes the scan that are due. */
void records_serve(struct records *self);

/* When that next has work. */
tyd_time records_deadline(const struct records *self);

/* Frees one that has no actor, if it is saved. */
void records_drop_if_done(struct records *self, struct record *record);

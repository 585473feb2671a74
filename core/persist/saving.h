/* Gets a record's snapshots to the disk, one save at a time, and tells those who wait for that. */
#pragma once

#include "persist/state.h"

/* Takes a snapshot of its actor, and saves that if it differs from the last. TYD_NO_MEMORY, and
 * TYD_BAD_SIZE past TYD_VALUE_MAX. */
tyd_status saving_snapshot(struct records *all, struct record *record);

void saving_retry(struct records *all, struct record *record);

/* Once the core has ended: how many of its actors have changes that are not on the disk. */
uint64_t saving_count_lost(struct records *all);

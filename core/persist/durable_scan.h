/* Each record with a durable timer has an entry among the wakes, which sort by time. Every core
 * scans those that are due, and wakes the actors that are its own. */
#pragma once

#include "persist/directory.h"

enum { WAKE_KEY_MAX = sizeof(tyd_wall_time) + RECORD_KEY_MAX };

/* The result is in `room`. */
tyd_bytes wake_key(tyd_wall_time due, tyd_bytes key_of_record, char room[WAKE_KEY_MAX]);

/* Has a scan made by then. TYD_FOREVER does nothing. */
void durable_scan_expect(struct records *records, tyd_wall_time due);

void durable_scan_start(struct records *records);

/* The stored form of a persistent actor: its durable timers, and each module's state. */
#pragma once

#include <tickyard/body.h>

#include "persist/state.h"

/* It is empty if there is nothing to keep. */
void snapshot_write(const struct record *record, tyd_writer *writer);

/* Fills in the running actor from its record's snapshot. A failure is logged. */
tyd_status snapshot_restore(tyd_ctx *ctx, struct record *record);

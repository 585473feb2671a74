/* The levels in memory. Every zone of the process that has the same source shares one. */
#pragma once

#include "level/level.h"
#include "level/source.h"

/* Gives the level as its files are now, to hold until level_release. It blocks.
 * TYD_FULL while another thread is making it, and TYD_CANCELLED if the source's job gives up.
 * TYD_INVALID or TYD_NO_MEMORY after adding problems. */
tyd_status level_acquire(const level_source *source, problems *faults, const struct level **level);

/* Any thread. NULL is allowed. */
void level_release(const struct level *level);

/* What showing a saved state shares with editing one. */
#pragma once

#include "exchange.h"

/* As tyd_monitor_saved_state. If it fails, it has refused. */
bool read_saved_state(exchange *self, saved_state *state, row_sink parts, row_sink durables);

/* Why a part can't be edited, as words that can follow "it", or NULL. */
const char *part_obstacle(const part_row *part);

/* What the module's files share: its own opcodes, its metrics and its types. */
#pragma once

#include <tickyard/tickyard.h>

#define BOARD_TYPE "leaderboard"
#define SEASON_TIMER "season"

enum { OP_TIDY = 850, OP_SEASON_OVER, OP_SWEEP };

enum { METRIC_SCORES, METRIC_UNDONE, METRIC_SEASONS_ENDED, METRIC_ENTRIES, METRIC_BYTES };

extern const tyd_actor_def board_actor, reader_actor;

/* The table "monsters". */
#pragma once

#include <tickyard/monster.h>

#define MONSTERS_TABLE "monsters"
#define BRAIN_EXPORT "brain"
#define STATE_EXPORT "extra_state"

enum { EXTRA_STATES_MAX = 4, MONSTER_STATS = 3 };

extern const tyd_table_def monsters_table;

/* The bases that a row gives, with max_hp last. */
void row_stats(const tyd_monster_row *row, tyd_stat stats[MONSTER_STATS]);

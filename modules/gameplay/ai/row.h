/* The table "monsters". */
#pragma once

#include "common/check.h"
#include "rule/rulebook.h"

#define BRAIN_EXPORT "brain"
#define STATE_EXPORT "extra_state"

enum { EXTRA_STATES_MAX = 4, MONSTER_STATS = 3 };

typedef struct {
    tyd_monster_row row;
    rulebook book;
} monster_row;

static inline const rulebook *rulebook_of(const tyd_monster_row *row) {
    return &CONTAINER_OF(row, const monster_row, row)->book;
}

extern const tyd_table_def monsters_table;

/* The bases that a row gives, with max_hp last. */
void row_stats(const tyd_monster_row *row, tyd_stat stats[MONSTER_STATS]);

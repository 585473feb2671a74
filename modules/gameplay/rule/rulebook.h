/* The cells `rules` and `pack` of a monster's row, once they are read. */
#pragma once

#include "rule/rule.h"

typedef struct {
    const rule *rules;
    size_t rule_count;
    const char *pack; /* or NULL */
    double pack_range;
} rulebook;

/* Into the table's memory. It reports each fault. */
void rulebook_read(rulebook *self, tyd_row_check *check, const tyd_monster_row *row);

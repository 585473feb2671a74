/* Checks a unit's definition, and packs it as the argument of its actor. */
#pragma once

#include <stdalign.h>
#include <tickyard/monster.h>

/* The spawn's argument is this, the game's own argument, and then what unit_init_write writes. */
typedef struct {
    alignas(max_align_t) tyd_actor zone;
    tyd_point at;
    double sight;
    uint64_t party;
    size_t argument_size;
    char monster[TYD_NAME_MAX + 1];
} placement;

/* For a definition that has been checked. In a passage, `saved` is from unit_write, and
 * the running unit hands over. */
tyd_status unit_launch(tyd_ctx *ctx, const tyd_unit_def *def, const tyd_monster_row *row,
                       bool is_passage, tyd_actor *unit);

/* Checks a unit's definition, and packs it as the argument of its actor. */
#pragma once

#include <stdalign.h>
#include <tickyard/monster.h>

#include "level/level.h"

/* The spawn's argument is this, the game's own argument, what binding_write has written in a
 * passage, and then what unit_init_write writes. */
typedef struct {
    alignas(max_align_t) tyd_actor zone;
    spot at;
    double sight;
    uint64_t party;
    size_t argument_size;
    size_t binding_size;
    char monster[TYD_NAME_MAX + 1];
} placement;

/* For a definition that has been checked. Only a passage has a `binding`: its `saved` is from
 * unit_write, and the running unit hands over. */
tyd_status unit_launch(tyd_ctx *ctx, const tyd_unit_def *def, const tyd_monster_row *row,
                       tyd_bytes binding, tyd_actor *unit);

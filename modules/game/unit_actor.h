/* The actor type "unit", which joins all the layers below. */
#pragma once

#include <tickyard/monster.h>

extern const tyd_actor_def unit_actor;

/* Zones have this hook too. */
void game_on_undelivered(tyd_ctx *ctx, void *state, const tyd_notice *notice);

/* For a definition that has been checked. In a passage, `saved` is from unit_write, and
 * the running unit hands over. */
tyd_status unit_launch(tyd_ctx *ctx, const tyd_unit_def *def, const tyd_monster_row *row,
                       bool is_passage, tyd_actor *unit);

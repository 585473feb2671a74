/* The actor type "unit", which joins all the layers below. */
#pragma once

#include <tickyard/monster.h>

extern const tyd_actor_def unit_actor;

/* Zones have this hook too. */
void game_on_undelivered(tyd_ctx *ctx, void *state, const tyd_notice *notice);

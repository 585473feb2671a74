/* A monster's life cycle, and what it makes of the things that happen to it and round it. */
#pragma once

#include "ai/monster.h"

/* Each gives a unit a body, in no zone yet. TYD_NO_MEMORY, and TYD_NOT_FOUND for an unknown row. */
tyd_status player_create(tyd_unit *unit, double sight);
tyd_status monster_create(tyd_ctx *ctx, tyd_unit *unit, const char *row, double sight);

/* Once it is in its zone. */
void monster_begin_life(tyd_ctx *ctx, struct monster *self);

/* For OP_ALARM while it is dead. */
void monster_respawn(tyd_ctx *ctx, struct monster *self);

/* Takes a unit's body, if it has one, out of its zone, and frees it. */
void fighter_destroy(tyd_ctx *ctx, tyd_unit *unit);

extern const struct zone_observer ai_zone_observer;

/* Starts and stops a zone, and lets bodies in and out. */
#pragma once

#include "zone/state.h"

/* Fills in a definition's defaults. False if it is not valid. */
bool zone_def_resolve(tyd_zone_def *def);

void zone_start(struct zone *self, tyd_actor id, const tyd_zone_def *def, uint32_t pathfinder,
                const struct zone_observer *observer);

/* Before any body enters. The zone takes over the hold on it, and grows to cover it. */
void zone_take_level(struct zone *self, const struct level *level, struct searches *searches);

/* Stops its monsters, and strands its players. */
void zone_stop(tyd_ctx *ctx, struct zone *self);

void body_init(struct body *self, tyd_unit *unit, side own_side, double sight);

/* In the unit's own handler. After a failure it is where it was. TYD_INVALID, TYD_NO_MEMORY. */
tyd_status body_enter(tyd_ctx *ctx, struct body *self, struct zone *zone, spot at);

/* From any actor of the core. Nothing happens if it is in no zone. */
void body_leave(tyd_ctx *ctx, struct body *self);

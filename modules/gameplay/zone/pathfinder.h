/* Asks the game's own pathfinder, in a zone that has one. From any actor of the core. */
#pragma once

#include "zone/state.h"

/* False if it knows no way, or gives a point that is no move or is outside the zone. */
bool pathfinder_next(tyd_ctx *ctx, const struct body *body, tyd_point from, tyd_point goal,
                     tyd_point *waypoint);

/* Whether its waypoints lead all the way. A very long way is taken on trust. */
bool pathfinder_has_way(tyd_ctx *ctx, const struct body *body, tyd_point from, tyd_point goal);

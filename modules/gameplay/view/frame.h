/* Chooses and sends what one client lacks. */
#pragma once

#include "view/state.h"

/* Enough for a head, farewells and the largest record. */
enum { FRAME_ROOM = 96 << 10 };

/* Its turn in a round. False if it needs none until the zone is stirred. */
bool frame_serve(tyd_ctx *ctx, struct viewed_zone *zone, struct view *view, void *room);

/* Who sees whom. Monsters don't see each other, so one that no player is near has no sightings. */
#pragma once

#include "zone/state.h"

/* After the body has moved. */
void sight_update(tyd_ctx *ctx, struct body *body);

/* Asks at once for what an update would wait for piece by piece. */
void sight_prefetch(const struct body *body);

void sight_end_all(tyd_ctx *ctx, struct body *body);

/* The game module's state on one core. */
#pragma once

#include "buff/buffs.h"
#include "zone/searches.h"

struct game_core {
    struct buff_core buffs; /* first, which is all that the layers below know of it */
    uint32_t zones_placed;
    struct searches searches;
};

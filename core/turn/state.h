/* What a core keeps from one step's turns to the next. */
#pragma once

#include "scheduler/shard.h"

struct turns {
    uint32_t clock_stride; /* messages between readings of the clock */
    struct {
        const struct actor_type *type;
        tyd_status status;
    } failed_service; /* the first whose `on_start` has */
};

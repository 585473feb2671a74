/* Gets a zone its level, by way of a worker. For the game module's own code. */
#pragma once

#include <tickyard/work.h>

#include "level/cache.h"

#define LEVELS_SETTING "levels"
#define BAKES_SETTING "bakes"
#define LOAD_LEVEL_WORK "load level"

extern const tyd_work_def load_level_work;

static inline bool level_is_named(const tyd_zone_def *def) {
    return def->level || def->walls.count > 0;
}

/* Whether its `level` and `walls` are within their bounds. */
bool level_def_is_valid(const tyd_zone_def *def);

/* Awaits the level of a definition whose defaults are filled in, for level_release. What is wrong
 * with it is logged. */
tyd_status level_load(tyd_ctx *ctx, const tyd_zone_def *def, const struct level **level);

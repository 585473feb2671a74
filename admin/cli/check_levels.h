/* Checks the levels that are named, and those in the folder of the module "game". */
#pragma once

#include <tickyard/game.h>

#include "common/input/json.h"

bool level_is_likely_by_name(const char *path);
bool level_is_likely(const cJSON *root);

/* For `on_prepare`. It logs what is wrong, and with `approves`, prints what is right. */
tyd_status check_levels(tyd_ctx *ctx, const char *const *paths, size_t count, bool approves);

/* Calls a Lua type's `on_describe`. */
#pragma once

#include <tickyard/inspect.h>

void describe_self(tyd_ctx *ctx, const void *state, tyd_description *description);

/* Shows a Lua actor's own table in the console. */
#pragma once

#include <tickyard/inspect.h>

void inspect_self(tyd_ctx *ctx, const void *state, tyd_inspection *inspection);

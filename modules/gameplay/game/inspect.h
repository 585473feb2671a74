/* What units and zones show in the console. */
#pragma once

#include <tickyard/inspect.h>

void inspect_unit(tyd_ctx *ctx, const void *state, tyd_inspection *out);
void describe_unit(tyd_ctx *ctx, const void *state, tyd_description *out);

/* In the view "map", each line is a unit. */
void inspect_zone(tyd_ctx *ctx, const void *state, tyd_inspection *out);

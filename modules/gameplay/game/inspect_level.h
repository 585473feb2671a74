/* The views that the console draws under a zone's units. */
#pragma once

#include "zone/state.h"

/* A zone's "level": a row of its kind and bounds, and then one for each outline. */
void inspect_level(const struct zone *zone, tyd_inspection *out);

/* A unit's "path": a row for where it is, and one for the end of each leg. */
void inspect_path(tyd_ctx *ctx, const tyd_unit *unit, tyd_inspection *out);

static inline double in_thousandths(double length) {
    return (double)(int64_t)(length * 1000) / 1000;
}

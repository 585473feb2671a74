/* A unit's stats, each worked out from its base whenever something that modifies it changes. */
#pragma once

#include "unit/unit.h"

/* NULL if it has none of that name. */
struct stat *stat_find(const tyd_unit *unit, symbol name);

/* Adds one with a base of 0 if need be. NULL for NO_SYMBOL, at the limit, or if memory runs out. */
struct stat *stat_need(tyd_unit *unit, symbol name);

static inline tyd_fixed stat_value(const tyd_unit *unit, symbol name) {
    const struct stat *stat = stat_find(unit, name);
    return stat ? stat->value : 0;
}

/* Publishes a change, unless `ctx` is NULL. */
void stat_update(tyd_ctx *ctx, tyd_unit *unit, struct stat *stat);

/* Whether a base can have this name and value. */
bool stat_is_valid(const char *name, tyd_fixed base);

/* As stat_update, after setting the base. TYD_LIMIT. */
tyd_status stat_set_base(tyd_ctx *ctx, tyd_unit *unit, const char *name, tyd_fixed base);

/* Pools: the stats that skills are paid from. The base of one, such as mana, lies between 0 and the
 * stat max_mana, and gains mana_regen each second. */
#pragma once

#include "unit/caster.h"

/* The longest name that leaves room for those of the other two. */
enum { POOL_NAME_MAX = TYD_NAME_MAX - (sizeof "_regen" - 1) };

/* Once a unit has its stats and buffs: opens each pool of the skills that it has a most for. One
 * that has no base yet starts full. */
void pools_open(tyd_ctx *ctx, tyd_unit *unit);

/* After that, for a change that may have given it a new stat. */
static inline void pools_open_new(tyd_ctx *ctx, tyd_unit *unit) {
    if (UNLIKELY(unit->stat_count > unit->stats_searched)) pools_open(ctx, unit);
}

/* False if it has no such pool. */
bool pool_amount(const tyd_unit *unit, const char *name, tyd_fixed *amount);

/* If it has that pool. A negative cost fills it. */
void pool_pay(tyd_ctx *ctx, tyd_unit *unit, const char *name, tyd_fixed cost);

/* These two are for a unit with a caster: after a change of its stats or a revival, and at a
 * monster's reset. */
void pools_review(tyd_ctx *ctx, tyd_unit *unit);
void pools_restore(tyd_ctx *ctx, tyd_unit *unit);

/* For OP_REGENERATE. */
tyd_handler_fn pools_on_regenerate;

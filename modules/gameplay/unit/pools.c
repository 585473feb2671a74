/* Opens, spends and regenerates pools. A unit has a timer only while one is changing. */
#include "unit/pools.h"

#include <stdio.h>
#include <tickyard/timer.h>

#include "common/array.h"
#include "table/library.h"
#include "unit/stats.h"

#define MOST "max_"

typedef struct {
    char text[sizeof MOST + TYD_NAME_MAX + sizeof "_regen"];
} stat_name;

static stat_name name_with(const char *prefix, const char *pool, const char *suffix) {
    stat_name name;
    snprintf(name.text, sizeof name.text, "%s%s%s", prefix, pool, suffix);
    return name;
}

static const struct stat *stat_called(const tyd_unit *unit, const char *name) {
    return stat_find(unit, symbols_find(&unit->buffs.core->names, name));
}

bool pool_amount(const tyd_unit *unit, const char *name, tyd_fixed *amount) {
    const struct stat *own = stat_called(unit, name),
                      *most = own ? NULL : stat_called(unit, name_with(MOST, name, "").text);
    *amount = own ? own->base : most ? MAX(most->value, 0) : 0;
    return own || most;
}

static tyd_fixed most_of(const tyd_unit *unit, const struct pool *pool) {
    const struct stat *most = stat_find(unit, pool->most);
    return most ? MAX(most->value, 0) : TYD_STAT_LIMIT;
}

static tyd_fixed level_of(const tyd_unit *unit, const struct pool *pool) {
    return stat_find(unit, pool->name)->base;
}

static void set_level(tyd_ctx *ctx, tyd_unit *unit, const struct pool *pool, tyd_fixed level) {
    struct stat *stat = stat_find(unit, pool->name);
    level = MIN(MAX(level, 0), most_of(unit, pool));
    if (level == stat->base) return;
    stat->base = level;
    stat_update(ctx, unit, stat);
}

/* NULL if it has no such pool, or no room for it. */
static const struct pool *pool_need(tyd_ctx *ctx, tyd_unit *unit, const char *name) {
    symbols *names = &unit->buffs.core->names;
    symbol known = symbols_find(names, name);
    for (size_t i = 0; unit->caster && i < unit->caster->pool_count; i++) {
        if (unit->caster->pools[i].name == known) return &unit->caster->pools[i];
    }
    tyd_fixed first;
    struct caster *self = pool_amount(unit, name, &first) ? caster_need(unit) : NULL;
    if (!self || !ARRAY_EXTEND(self->pools, self->pool_count) ||
        stat_set_base(ctx, unit, name, first) != TYD_OK)
        return NULL;
    struct pool *added = &self->pools[self->pool_count++];
    *added = (struct pool){symbols_find(names, name),
                           symbols_add(names, span_of(name_with(MOST, name, "").text)),
                           symbols_add(names, span_of(name_with("", name, "_regen").text)), first};
    if (first >= most_of(unit, added)) added->first = TYD_STAT_LIMIT; /* full, whatever that is */
    return added;
}

static const char *pool_of_skills(const tyd_table *skills, const char *name) {
    const tyd_skill_row *each;
    for (size_t i = 0; (each = tyd_table_row(skills, i)); i++) {
        if (each->cost != 0 && words_match(each->pool, name)) return each->pool;
    }
    return NULL;
}

void pools_open(tyd_ctx *ctx, tyd_unit *unit) {
    for (size_t i = 0, count = unit->stat_count; i < count; i++) {
        if (unit->stats[i].name <= SYMBOL_DAMAGE) continue;
        const char *stat = tyd_unit_stat_name(unit, i);
        if (!span_is((span){stat, strlen(MOST)}, MOST)) continue;
        const char *name = pool_of_skills(library_find(tyd_module_shared(ctx), TYD_SKILLS_TABLE),
                                          stat + strlen(MOST));
        if (name) pool_need(ctx, unit, name);
    }
    unit->stats_searched = unit->stat_count;
    if (unit->caster) pools_review(ctx, unit);
}

void pool_pay(tyd_ctx *ctx, tyd_unit *unit, const char *name, tyd_fixed cost) {
    const struct pool *pool = cost != 0 ? pool_need(ctx, unit, name) : NULL;
    if (!pool) return;
    set_level(ctx, unit, pool, level_of(unit, pool) - cost);
    pools_review(ctx, unit);
}

/* What the next second would add. With no most, a gain would never end. */
static tyd_fixed gain_of(const tyd_unit *unit, const struct pool *pool) {
    tyd_fixed rate = stat_value(unit, pool->rate), level = level_of(unit, pool);
    if (unit->buffs.is_dead || (rate > 0 && !stat_find(unit, pool->most))) return 0;
    return MIN(MAX(rate, -level), most_of(unit, pool) - level);
}

void pools_review(tyd_ctx *ctx, tyd_unit *unit) {
    struct caster *self = unit->caster;
    if (unit->buffs.is_leaving) return;
    bool is_changing = false;
    for (size_t i = 0; i < self->pool_count; i++) {
        const struct pool *each = &self->pools[i];
        set_level(ctx, unit, each, level_of(unit, each));
        is_changing |= gain_of(unit, each) != 0;
    }
    if (is_changing == (self->regeneration.bits != 0)) return;
    tyd_timer_def def = {.every = TYD_SEC(1), .opcode = OP_REGENERATE, .label = "regeneration"};
    if (!is_changing) {
        tyd_timer_cancel(ctx, self->regeneration);
        self->regeneration.bits = 0;
    } else if (tyd_timer_start(ctx, &def, &self->regeneration) != TYD_OK) {
        buff_core_warn(ctx, unit->buffs.core, "a unit has no timer, so its pools stay as they are");
    }
}

void pools_restore(tyd_ctx *ctx, tyd_unit *unit) {
    const struct caster *self = unit->caster;
    for (size_t i = 0; i < self->pool_count; i++)
        set_level(ctx, unit, &self->pools[i], self->pools[i].first);
    pools_review(ctx, unit);
}

tyd_status pools_on_regenerate(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    tyd_unit *unit = state;
    if (!unit->caster) return TYD_INVALID;
    for (size_t i = 0; i < unit->caster->pool_count; i++) {
        const struct pool *each = &unit->caster->pools[i];
        set_level(ctx, unit, each, level_of(unit, each) + gain_of(unit, each));
    }
    pools_review(ctx, unit);
    return TYD_OK;
}

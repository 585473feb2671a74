/* What a unit keeps of its skills: its cast, its cooldowns and its pools. Most units have none of
 * this. It changes only in the unit's own handlers, unless a comment says otherwise. */
#pragma once

#include <stdlib.h>
#include <tickyard/skill.h>

#include "table/table.h"
#include "unit/unit.h"

enum { OP_USE_SKILL = 360, OP_INTERRUPT, OP_CAST_DUE, OP_REGENERATE };

struct cast {
    const tyd_skill_row *row; /* NULL for none */
    tyd_table *table;         /* which it holds, for that */
    symbol name;
    tyd_actor target;
    tyd_point from;
    tyd_point at;
    tyd_time began;
    tyd_time ends;
    tyd_timer timer;
};

struct cooldown {
    symbol name;
    tyd_time began;
    tyd_time ends;
};

/* Three stats, such as mana, max_mana and mana_regen. */
struct pool {
    symbol name;
    symbol most;
    symbol rate;
    tyd_fixed first; /* what a monster's reset gives back */
};

struct caster {
    struct cast cast;
    struct cooldown *cooldowns; /* some may be over */
    size_t cooldown_count;
    struct pool *pools;
    size_t pool_count;
    tyd_timer regeneration;
    struct script *script; /* a monster's, if it has rules, phases or a master */
};

/* Gives it one if need be. NULL if memory runs out. */
static inline struct caster *caster_need(tyd_unit *unit) {
    if (!unit->caster) unit->caster = calloc(1, sizeof *unit->caster);
    return unit->caster;
}

/* Once it has no script. */
static inline void caster_free(tyd_unit *unit) {
    if (!unit->caster) return;
    table_release(unit->caster->cast.table);
    free(unit->caster->cooldowns);
    free(unit->caster->pools);
    free(unit->caster);
    unit->caster = NULL;
}

/* NULL if it is casting nothing. */
static inline const tyd_skill_row *unit_casting(const tyd_unit *unit) {
    return UNLIKELY(unit->caster != NULL) ? unit->caster->cast.row : NULL;
}

/* Whether a move would end its cast. */
static inline bool unit_must_stand(const tyd_unit *unit) {
    return unit_casting(unit) && !unit_casting(unit)->while_moving;
}

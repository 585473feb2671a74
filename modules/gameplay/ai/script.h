/* Where a monster is in its rules and phases, and its adds. It changes only in its own handlers. */
#pragma once

#include "ai/monster.h"
#include "unit/caster.h"

struct rule_state {
    tyd_time due;   /* or TYD_FOREVER, once it is spent */
    uint32_t times; /* in this fight */
    tyd_time last;  /* in any, or TYD_FOREVER */
    int64_t last_hp;
};

struct add {
    tyd_actor id;
    tyd_time called;
};

struct script {
    tyd_time began; /* the fight, or TYD_FOREVER in peace */
    int phase;
    symbol phase_name;
    /* Its own chance, since the core's is also drawn on by heartbeats, which the drives vary. */
    uint64_t dice;
    tyd_actor master;
    bool fight_had_adds, phase_had_adds;
    size_t add_count;
    struct add adds[TYD_ADDS_MAX]; /* the dead included */
    struct rule_state rules[];
};

/* NULL unless `is_scripted`. */
static inline struct script *script_of(const struct monster *monster) {
    return UNLIKELY(monster->is_scripted) ? monster_unit(monster)->caster->script : NULL;
}

/* One for a row, in peace. NULL if memory runs out. */
struct script *script_create(tyd_ctx *ctx, const tyd_monster_row *row);

/* Frees its present one, and gives it this, or none. For one, its unit must have a caster. */
void script_replace(struct monster *monster, struct script *script);

/* A number below `bound`, which stays the same until the next call. */
static inline uint64_t script_peek(const struct script *self, uint64_t bound) {
    return (self->dice >> 16) % bound;
}

static inline void script_roll(struct script *self) {
    self->dice = self->dice * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
}

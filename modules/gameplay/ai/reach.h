/* Whom a monster can get at. From any actor of the core. */
#pragma once

#include "ai/monster.h"
#include "unit/stats.h"
#include "zone/line.h"
#include "zone/movement.h"

/* It goes a little nearer than it must, so that a small step leaves the target in range. */
#define CHASE_SHARE 0.9

static inline bool monster_is_within(const struct monster *self, const struct fighter *foe,
                                     double range, tyd_time now) {
    return is_within(body_position(&self->fighter.body, now), body_position(&foe->body, now),
                     range);
}

/* By a buff, or by having no speed. */
static inline bool monster_is_held(const struct monster *self) {
    const tyd_unit *unit = monster_unit(self);
    return unit->buffs.traits & (TRAIT_STUN | TRAIT_ROOT) || stat_value(unit, SYMBOL_SPEED) <= 0;
}

bool monster_finds_way(tyd_ctx *ctx, const struct monster *self, const struct fighter *foe);

/* Whether obstacles leave it any place from which to hit the foe. */
static inline bool monster_has_way(tyd_ctx *ctx, const struct monster *self,
                                   const struct fighter *foe) {
    return !zone_has_obstacles(foe->body.zone) || monster_finds_way(ctx, self, foe);
}

/* If the path that it has to the foe leaves its leash, it has no way there for a while. */
void monster_note_detour(struct monster *self, const struct fighter *foe, tyd_time now);

/* A brain gives only a point. This adds the floor: its target's, or its home's. */
spot monster_goal(const struct monster *self, tyd_point to, tyd_time now);

/* Whether it could hit the foe without leaving its leash, once nothing held it. */
bool monster_can_reach(tyd_ctx *ctx, const struct monster *self, const struct fighter *foe);

/* Whether it has no answer to this unit, which is in a zone. */
bool monster_is_helpless(tyd_ctx *ctx, const struct monster *self, const tyd_unit *attacker);

/* Whether it takes no harm. `attacker` is NULL unless the source is a unit of this core. */
static inline bool monster_evades(tyd_ctx *ctx, const struct monster *self,
                                  const tyd_unit *attacker) {
    return monster_is_in(self, TYD_STATE_RETURN) ||
           (attacker && attacker->body && attacker->body->zone &&
            monster_is_helpless(ctx, self, attacker));
}

/* Keeps a monster from being hurt by those who risk nothing. */
#include "ai/reach.h"

bool monster_can_reach(tyd_ctx *ctx, const struct monster *self, const struct fighter *foe) {
    const tyd_monster_row *row = self->row;
    tyd_time now = tyd_now(ctx);
    if (monster_is_within(self, foe, row->attack_range, now)) return true;
    /* One that is made to stand still, such as a totem, is there to be hit from nearby. */
    const struct stat *speed = stat_find(monster_unit(self), SYMBOL_SPEED);
    if (!speed || speed->base <= 0) return monster_is_within(self, foe, row->chase_range, now);
    tyd_point there = body_position(&foe->body, now);
    return is_within(self->home, there, row->leash_range + CHASE_SHARE * row->attack_range) &&
           body_has_way(ctx, &self->fighter.body, there);
}

bool monster_is_helpless(tyd_ctx *ctx, const struct monster *self, const tyd_unit *attacker) {
    const struct zone *zone = self->fighter.body.zone;
    if (!zone || attacker == monster_unit(self)) return false;
    /* What the fallen have left behind counts while their friends fight on. */
    if (attacker->buffs.is_dead || attacker->body->zone != zone) return !self->target;
    return !monster_can_reach(ctx, self, fighter_of(attacker->body));
}

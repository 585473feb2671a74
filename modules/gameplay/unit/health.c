/* Changes a unit's hp, and bears its buffs. */
#include "unit/health.h"

#include "unit/cast.h"
#include "unit/pools.h"
#include "unit/stats.h"

void unit_damage(tyd_ctx *ctx, tyd_unit *self, tyd_damage damage) {
    struct buffs *buffs = &self->buffs;
    const tyd_unit *attacker = NULL;
    if (self->observer && self->observer->is_immune(ctx, self, damage.source, &attacker)) return;
    if (!buffs->is_dead && buffs->traits & TRAIT_HOOKS) {
        buffs_hook_damage(ctx, buffs, &damage);
        attacker = unit_find(ctx, damage.source); /* a hook may give the credit to another */
    }
    if (buffs->is_dead) return;
    int64_t amount = MIN(MAX(damage.amount, 0), TYD_AMOUNT_LIMIT);
    int64_t absorbed = buffs->traits & TRAIT_SHIELD ? buffs_absorb(buffs, amount) : 0;
    int64_t lost = MIN(amount - absorbed, self->hp);
    self->hp -= lost;
    bool dies = buffs->is_dead = self->hp == 0;
    if (unit_is_heard(ctx, self, TYD_UNIT_DAMAGED)) {
        tyd_unit_event news = {
            .event = TYD_UNIT_DAMAGED, .other = damage.source, .amount = lost, .shield = absorbed};
        name_copy(news.name, damage.buff);
        unit_announce(ctx, self, &news);
    }
    if (dies) unit_report(ctx, self, TYD_UNIT_DIED, damage.source, 0);
    if (UNLIKELY(self->caster != NULL) && amount > 0) cast_suffer(ctx, self, damage.source);
    if (self->observer && dies) self->observer->died(ctx, self, attacker);
    if (self->observer && !dies) self->observer->damaged(ctx, self, attacker, amount);
    if (absorbed > 0) buffs_end_spent(ctx, buffs);
    if (!dies && amount > 0 && buffs->traits & TRAIT_FRAGILE) buffs_break(ctx, buffs, damage.buff);
    if (dies) buffs_mourn(ctx, buffs);
}

void unit_heal(tyd_ctx *ctx, tyd_unit *self, int64_t amount, tyd_actor source) {
    amount = MIN(amount, self->max_hp - self->hp);
    if (self->buffs.is_dead || amount <= 0) return;
    self->hp += amount;
    unit_report(ctx, self, TYD_UNIT_HEALED, source, amount);
    if (self->observer) self->observer->healed(ctx, self, source, amount);
}

void unit_revive(tyd_ctx *ctx, tyd_unit *self, int64_t hp) {
    if (!self->buffs.is_dead) return;
    self->buffs.is_dead = false;
    self->hp = hp > 0 ? MIN(hp, self->max_hp) : self->max_hp;
    unit_report(ctx, self, TYD_UNIT_REVIVED, (tyd_actor){0}, self->hp);
    if (self->caster) cast_review(ctx, self);
    if (self->observer) self->observer->revived(ctx, self);
}

static bool make_room(struct buffs *buffs, const struct kind *kind) {
    for (size_t i = 0; i < kind->modifier_count; i++) {
        if (!stat_need(unit_bearing(buffs), kind->modifiers[i].stat)) return false;
    }
    return true;
}

static void restat(tyd_ctx *ctx, struct buffs *buffs, const struct kind *changed) {
    tyd_unit *self = unit_bearing(buffs);
    for (size_t i = 0; i < changed->modifier_count; i++)
        stat_update(ctx, self, stat_find(self, changed->modifiers[i].stat));
    pools_open_new(ctx, self);
    if (self->caster) cast_review(ctx, self);
    if (self->observer) self->observer->changed(ctx, self);
}

static void damage(tyd_ctx *ctx, struct buffs *buffs, tyd_damage dealt) {
    unit_damage(ctx, unit_bearing(buffs), dealt);
}

static void heal(tyd_ctx *ctx, struct buffs *buffs, int64_t amount, tyd_actor source) {
    unit_heal(ctx, unit_bearing(buffs), amount, source);
}

static void announce(tyd_ctx *ctx, struct buffs *buffs, tyd_unit_event *event) {
    unit_announce(ctx, unit_bearing(buffs), event);
}

static bool is_dead(const tyd_ctx *ctx, tyd_actor other) {
    const tyd_unit *unit = unit_find(ctx, other);
    return unit && unit->buffs.is_dead;
}

static reception receive(tyd_ctx *ctx, struct buffs *buffs, const struct kind *kind,
                         tyd_actor source) {
    tyd_unit *self = unit_bearing(buffs);
    return self->observer ? self->observer->receive(ctx, self, kind, source) : RECEIVED_IN_PEACE;
}

const struct bearer_ops unit_bearer = {receive, make_room, restat, damage, heal, announce, is_dead};

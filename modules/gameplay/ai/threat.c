/* Keeps threat tables, and chooses and explains targets. */
#include "ai/threat.h"

#include <stdlib.h>

#include "ai/reach.h"
#include "zone/sight.h"

/* To take over, a foe needs more than this share of the target's threat. */
enum { NEAR_PERCENT = 110, FAR_PERCENT = 130 };

/* For a target that it has no way to, which may only be passing a gap. */
#define WAY_PATIENCE TYD_SEC(2)

static const struct {
    const char *word;
    const char *phrase;
} reasons[] = {
    [WHY_NONE] = {"none", "no foe has harmed it, or has engage_threat within chase_range"},
    [WHY_HIGHEST] = {"highest", "it had the most threat when there was no target"},
    [WHY_NEAR] = {"overtook_near",
                  "it passed 110% of the last target's threat, within attack_range"},
    [WHY_FAR] = {"overtook_far",
                 "it passed 130% of the last target's threat, from beyond attack_range"},
    [WHY_TAUNT] = {"taunt", "it taunted"},
    [WHY_CALLED] = {"called", "one of its pack, or its master, called it against that foe"},
};

static bool can_fight(const struct monster *self, const struct fighter *foe) {
    return foe && foe != &self->fighter && !foe->body.unit->buffs.is_dead &&
           !monster_unit(self)->buffs.is_dead && !monster_is_in(self, TYD_STATE_RETURN);
}

static bool can_hold_against(tyd_ctx *ctx, const struct monster *self, const struct fighter *foe) {
    if (!can_fight(self, foe)) return false;
    if (monster_is_within(self, foe, self->row->chase_range, tyd_now(ctx)))
        return monster_has_way(ctx, self, foe);
    LIST_FOR_EACH (each, &self->threats, struct threat_entry, in_holder) {
        if (each->foe == foe) return each->is_pursued;
    }
    return false;
}

static void set_target(tyd_ctx *ctx, struct monster *self, struct threat_entry *target,
                       target_reason why) {
    self->target = target;
    if (target) target->give_up_at = 0;
    self->why = !target ? WHY_NONE : self->is_answering && why == WHY_HIGHEST ? WHY_CALLED : why;
    self->must_call = target && !self->is_answering;
    if (why != WHY_TAUNT) self->taunted_until = 0;
    tyd_unit_event news = {.event = TYD_MONSTER_TARGET,
                           .other = target ? target->foe->body.unit->id : (tyd_actor){0}};
    name_copy(news.name, reasons[self->why].word);
    self->fighter.body.target = news.other;
    sight_hasten(ctx, &self->fighter.body);
    if (target) sight_hasten(ctx, &target->foe->body);
    unit_announce(ctx, monster_unit(self), &news);
    monster_nudge(ctx, self);
}

/* Returns whether it was the target, which is then for the caller to replace. */
static bool drop(struct threat_entry *entry) {
    struct monster *holder = entry->holder;
    bool was_target = holder->target == entry;
    if (was_target) holder->target = NULL;
    holder->threat_count--;
    list_remove(&entry->in_holder);
    list_remove(&entry->in_foe);
    free(entry);
    return was_target;
}

static tyd_fixed threat_needed(const struct monster *self, const struct threat_entry *entry,
                               tyd_time now, target_reason *why) {
    tyd_fixed least = entry->is_engaged ? 0 : MAX(self->row->engage_threat, 1);
    *why = WHY_HIGHEST;
    if (!self->target) return least;
    *why = monster_is_within(self, entry->foe, self->row->attack_range, now) ? WHY_NEAR : WHY_FAR;
    return MAX(least,
               self->target->threat * (*why == WHY_NEAR ? NEAR_PERCENT : FAR_PERCENT) / 100 + 1);
}

static void choose_target(tyd_ctx *ctx, struct monster *self, bool has_lost_one) {
    tyd_time now = tyd_now(ctx);
    if (self->target && now < self->taunted_until) return;
    struct threat_entry *best = NULL;
    target_reason best_why = WHY_NONE, why;
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): `drop` unlinks what it frees */
    LIST_FOR_EACH (each, &self->threats, struct threat_entry, in_holder) {
        if (each == self->target || (best && each->threat <= best->threat)) continue;
        if (each->threat >= threat_needed(self, each, now, &why)) best = each, best_why = why;
    }
    if (best || has_lost_one) set_target(ctx, self, best, best_why);
}

/* It may see further than it chases, and the foe's return must then count as a sighting. */
static void forget_sighting(struct monster *self, const struct fighter *foe) {
    FOR_EACH_SIGHTING (each, &self->fighter.body.seen) {
        if (each->other == &foe->body) each->note = false;
    }
}

/* One that is held can't close the gap, so the gap is no reason to give up. */
static NOINLINE bool goes_on_pursuing(tyd_ctx *ctx, const struct monster *self,
                                      struct threat_entry *entry, bool is_near) {
    if (is_near) {
        entry->is_pursued =
            !monster_is_within(self, entry->foe, self->row->attack_range, tyd_now(ctx));
        return true;
    }
    entry->is_pursued |= entry->is_engaged && monster_is_held(self);
    return entry->is_pursued && monster_can_reach(ctx, self, entry->foe);
}

void threat_review(tyd_ctx *ctx, struct monster *self) {
    if (self->threat_count == 0) return;
    bool has_lost_target = false;
    tyd_time now = tyd_now(ctx);
    LIST_FOR_EACH (each, &self->threats, struct threat_entry, in_holder) {
        bool is_near = monster_is_within(self, each->foe, self->row->chase_range, now);
        if (UNLIKELY(!is_near || each->is_pursued))
            is_near = goes_on_pursuing(ctx, self, each, is_near);
        if (!is_near) forget_sighting(self, each->foe);
        if (!is_near || (each->threat <= 0 && !each->is_engaged)) has_lost_target |= drop(each);
    }
    choose_target(ctx, self, has_lost_target);
}

void threat_review_way(tyd_ctx *ctx, struct monster *self) {
    struct threat_entry *target = self->target;
    tyd_time now = tyd_now(ctx);
    monster_note_detour(self, target->foe, now);
    if (monster_has_way(ctx, self, target->foe)) {
        target->give_up_at = 0;
    } else if (target->give_up_at == 0) {
        target->give_up_at = now + WAY_PATIENCE;
    } else if (now >= target->give_up_at) {
        forget_sighting(self, target->foe);
        choose_target(ctx, self, drop(target));
    }
}

const struct threat_entry *threat_highest_in_reach(tyd_ctx *ctx, const struct monster *self) {
    const struct threat_entry *best = NULL;
    LIST_FOR_EACH (each, &self->threats, struct threat_entry, in_holder) {
        if (each->is_engaged && (!best || each->threat > best->threat) &&
            bodies_are_in_reach(ctx, &self->fighter.body, &each->foe->body,
                                self->row->attack_range))
            best = each;
    }
    return best;
}

/* NULL if there is no room for one with this much threat. */
static struct threat_entry *need_entry(struct monster *self, struct fighter *foe,
                                       tyd_fixed threat) {
    struct threat_entry *least = NULL;
    LIST_FOR_EACH (each, &self->threats, struct threat_entry, in_holder) {
        if (each->foe == foe) return each;
        if (each != self->target && (!least || each->threat <= least->threat)) least = each;
    }
    bool is_full = least && self->threat_count == TYD_THREATS_MAX;
    struct threat_entry *added =
        threat > (is_full ? least->threat : 0) ? malloc(sizeof *added) : NULL;
    if (!added) return NULL;
    if (is_full) drop(least);
    *added = (struct threat_entry){.holder = self, .foe = foe};
    list_append(&self->threats, &added->in_holder);
    list_append(&foe->threats, &added->in_foe);
    self->threat_count++;
    return added;
}

static void grow(tyd_ctx *ctx, struct threat_entry *entry, tyd_fixed amount) {
    struct monster *self = entry->holder;
    entry->threat = MAX(MIN(entry->threat + amount, TYD_STAT_LIMIT), 0);
    entry->is_engaged |= entry->threat >= MAX(self->row->engage_threat, 1);
    threat_review(ctx, self);
    if (self->target && monster_reacts(self) && monster_is_held(self)) monster_nudge(ctx, self);
}

static void threat_add(tyd_ctx *ctx, struct monster *self, struct fighter *foe, tyd_fixed amount) {
    struct threat_entry *entry =
        can_hold_against(ctx, self, foe) ? need_entry(self, foe, amount) : NULL;
    if (entry) grow(ctx, entry, amount);
}

void threat_provoke(tyd_ctx *ctx, struct monster *self, struct fighter *foe, tyd_fixed amount) {
    struct threat_entry *entry =
        can_fight(self, foe) ? need_entry(self, foe, MAX(amount, 1)) : NULL;
    if (!entry) return;
    entry->is_engaged = true;
    entry->is_pursued |= !monster_is_within(self, foe, self->row->chase_range, tyd_now(ctx));
    grow(ctx, entry, amount);
}

void threat_join(tyd_ctx *ctx, struct monster *self, struct fighter *foe) {
    self->is_answering = true;
    threat_provoke(ctx, self, foe, 0);
    self->is_answering = false;
}

void threat_forget(tyd_ctx *ctx, struct monster *self) {
    LIST_FOR_EACH (each, &self->threats, struct threat_entry, in_holder) each->threat = 0;
    threat_review(ctx, self);
}

void threat_note(tyd_ctx *ctx, struct body *watcher, struct sighting *sighting) {
    struct monster *self = sighting->note ? NULL : monster_of(watcher);
    struct fighter *foe = fighter_of(sighting->other);
    if (!self || !can_hold_against(ctx, self, foe)) return;
    sighting->note = true;
    threat_add(ctx, self, foe, self->row->sight_threat);
}

void threat_note_all(tyd_ctx *ctx, struct monster *self) {
    FOR_EACH_SIGHTING (each, &self->fighter.body.seen) threat_note(ctx, &self->fighter.body, each);
}

void threat_clear(tyd_ctx *ctx, struct monster *self) {
    bool had_target = self->target != NULL;
    LIST_FOR_EACH (each, &self->threats, struct threat_entry, in_holder) drop(each);
    FOR_EACH_SIGHTING (each, &self->fighter.body.seen) each->note = false;
    if (had_target) set_target(ctx, self, NULL, WHY_NONE);
}

void threat_forgive(tyd_ctx *ctx, struct fighter *foe) {
    LIST_FOR_EACH (each, &foe->threats, struct threat_entry, in_foe) {
        struct monster *holder = each->holder;
        if (drop(each)) choose_target(ctx, holder, true);
    }
    FOR_EACH_SIGHTING (each, &foe->body.watchers) {
        if (monster_of(each->other)) watchers_sighting(each)->note = false;
    }
}

void threat_share_heal(tyd_ctx *ctx, struct fighter *healed, tyd_actor healer, int64_t hp) {
    struct fighter *foe = fighter_near(ctx, &healed->body, healer);
    int64_t fighting = 0;
    LIST_FOR_EACH (each, &healed->threats, struct threat_entry, in_foe)
        fighting += each->holder->target != NULL;
    if (!foe || fighting == 0) return;
    double total =
        MIN((double)hp * healed->body.zone->def.heal_threat * 1000 + 0.5, (double)TYD_STAT_LIMIT);
    LIST_FOR_EACH (each, &healed->threats, struct threat_entry, in_foe) {
        if (each->holder->target) threat_add(ctx, each->holder, foe, (tyd_fixed)total / fighting);
    }
}

static tyd_status add_threat(tyd_ctx *ctx, tyd_unit *unit, const order *given) {
    struct monster *self = monster_of(unit->body);
    if (self) threat_add(ctx, self, fighter_near(ctx, unit->body, given->source), given->amount);
    return self ? TYD_OK : TYD_INVALID;
}

static tyd_status taunt(tyd_ctx *ctx, tyd_unit *unit, const order *given) {
    struct monster *self = monster_of(unit->body);
    if (!self) return TYD_INVALID;
    struct fighter *foe = fighter_near(ctx, unit->body, given->source);
    if (!can_hold_against(ctx, self, foe)) return TYD_OK;
    tyd_fixed highest = MAX(self->row->engage_threat, 1);
    LIST_FOR_EACH (each, &self->threats, struct threat_entry, in_holder)
        highest = MAX(highest, each->threat);
    struct threat_entry *entry = need_entry(self, foe, INT64_MAX);
    if (!entry) return TYD_NO_MEMORY;
    entry->threat = highest;
    entry->is_engaged = true;
    self->taunted_until = time_after(tyd_now(ctx), given->amount);
    if (self->target != entry) set_target(ctx, self, entry, WHY_TAUNT);
    monster_nudge(ctx, self);
    return TYD_OK;
}

tyd_status threat_on_order(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    return order_obey(ctx, state, msg, msg->opcode == OP_TAUNT ? taunt : add_threat);
}

tyd_status tyd_monster_add_threat(tyd_ctx *ctx, tyd_actor monster, tyd_actor foe,
                                  tyd_fixed amount) {
    if (amount < -TYD_STAT_LIMIT || amount > TYD_STAT_LIMIT) return TYD_INVALID;
    return order_give(ctx, monster, OP_THREAT, add_threat,
                      &(order){.source = foe, .amount = amount}, sizeof(order));
}

tyd_status tyd_monster_taunt(tyd_ctx *ctx, tyd_actor monster, tyd_actor foe,
                             tyd_duration duration) {
    if (duration < 0) return TYD_INVALID;
    return order_give(ctx, monster, OP_TAUNT, taunt, &(order){.source = foe, .amount = duration},
                      sizeof(order));
}

tyd_actor tyd_monster_target(const tyd_unit *unit) {
    const struct monster *self = unit ? monster_of(unit->body) : NULL;
    return self && self->target ? self->target->foe->body.unit->id : (tyd_actor){0};
}

const char *tyd_monster_why(const tyd_unit *unit) {
    const struct monster *self = unit ? monster_of(unit->body) : NULL;
    if (!self) return "it is no monster";
    if (unit->buffs.is_dead) return "it is dead";
    return monster_is_in(self, TYD_STATE_RETURN) ? "it is returning home"
                                                 : reasons[self->why].phrase;
}

tyd_status tyd_monster_threat(const tyd_ctx *ctx, const tyd_unit *unit, size_t index,
                              tyd_threat *threat) {
    const struct monster *self = unit ? monster_of(unit->body) : NULL;
    if (!threat || !self) return threat ? TYD_NOT_FOUND : TYD_INVALID;
    LIST_FOR_EACH (each, &self->threats, struct threat_entry, in_holder) {
        if (index-- > 0) continue;
        const tyd_unit *foe = each->foe->body.unit;
        *threat = (tyd_threat){
            foe->id, each->threat,
            each == self->target ? 0 : threat_needed(self, each, tyd_now(ctx), &(target_reason){0}),
            distance(tyd_unit_position(ctx, unit), tyd_unit_position(ctx, foe))};
        return TYD_OK;
    }
    return TYD_NOT_FOUND;
}

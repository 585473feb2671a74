/* Creates, revives and destroys monsters, and observes units and zones for them. */
#include "ai/life.h"

#include <stdlib.h>

#include "ai/actions.h"
#include "ai/adds.h"
#include "ai/beat.h"
#include "ai/brain.h"
#include "ai/manager.h"
#include "ai/pack.h"
#include "ai/prefetch.h"
#include "ai/rules.h"
#include "ai/threat.h"
#include "skill/use.h"
#include "table/library.h"
#include "unit/cast.h"
#include "unit/health.h"
#include "zone/zone.h"

/* Takes the row that the table has now, with a fresh memory and script. After a failure it keeps
 * its own. */
static tyd_status take_row(tyd_ctx *ctx, struct monster *self, const char *name) {
    tyd_table *table = (tyd_table *)library_find(tyd_module_shared(ctx), MONSTERS_TABLE);
    const tyd_monster_row *row = tyd_table_find(table, name);
    uint32_t brain;
    if (!row || !export_index(ctx, BRAIN_EXPORT, row->brain, &brain)) return TYD_NOT_FOUND;
    size_t size = brain_of(&tyd_export_at(ctx, brain)->def).memory_size;
    void *memory = size > 0 ? calloc(1, size) : NULL;
    bool needs_script = rulebook_of(row)->rule_count > 0 || row->phases.count > 0;
    struct script *script =
        needs_script && caster_need(monster_unit(self)) ? script_create(ctx, row) : NULL;
    if ((size > 0 && !memory) || (needs_script && !script)) {
        free(memory);
        free(script);
        return TYD_NO_MEMORY;
    }

    script_replace(self, script);
    if (self->row && brain != self->brain) brain_leave(ctx, self);
    for (size_t i = 0; i < row->states.count; i++)
        export_index(ctx, STATE_EXPORT, row->states.items[i], &self->extra_states[i]);
    table_retain(table);
    table_release(self->table);
    free(self->memory);
    self->table = table;
    self->row = row;
    self->brain = brain;
    self->memory = memory;
    self->memory_size = (uint32_t)size;
    return TYD_OK;
}

void monster_begin_life(tyd_ctx *ctx, struct monster *self) {
    self->ready_at = 0;
    self->think_at = self->alone_since = TYD_FOREVER;
    actions_force_state(ctx, self, TYD_STATE_IDLE);
    actions_give_born_buffs(ctx, self);
    rules_start_over(ctx, self);
    if (!self->fighter.body.zone) return;
    threat_note_all(ctx, self);
    if (monster_has_company(self)) monster_nudge(ctx, self);
}

/* What its spawner or an order has set is no longer the row's, and is left alone. */
static void follow_table(tyd_ctx *ctx, struct monster *self) {
    tyd_unit *unit = monster_unit(self);
    tyd_stat before[MONSTER_STATS], after[MONSTER_STATS];
    row_stats(self->row, before);
    bool has_rows_sight = unit->body->sight == self->row->sight_range;
    take_row(ctx, self, self->row->name);
    row_stats(self->row, after);
    for (size_t i = 0; i < MONSTER_STATS; i++) {
        if (tyd_unit_base(unit, before[i].name) == before[i].value)
            stat_set_base(ctx, unit, after[i].name, after[i].value);
    }
    if (has_rows_sight) unit->body->sight = self->row->sight_range;
}

void monster_respawn(tyd_ctx *ctx, struct monster *self) {
    tyd_unit *unit = monster_unit(self);
    if (!unit->body->zone) return;
    if (tyd_monster_master(unit).bits) {
        tyd_stop(ctx, unit->id);
        return;
    }
    actions_force_state(ctx, self, TYD_NO_STATE);
    actions_shed_fight(ctx, self);
    follow_table(ctx, self);
    body_teleport(ctx, unit->body, (spot){self->home, self->home_height});
    unit_revive(ctx, unit, 0);
}

static bool is_immune(tyd_ctx *ctx, const tyd_unit *unit, tyd_actor source,
                      const tyd_unit **attacker) {
    const struct monster *self = monster_of(unit->body);
    if (!self) return false;
    *attacker = unit_find(ctx, source);
    return monster_evades(ctx, self, *attacker);
}

/* What other monsters cast is taken to be meant well. */
static reception receive(tyd_ctx *ctx, tyd_unit *unit, const struct kind *kind, tyd_actor source) {
    struct monster *self = monster_of(unit->body);
    if (!self) return RECEIVED_IN_PEACE;
    const tyd_unit *caster = source.bits ? unit_find(ctx, source) : NULL;
    if (!caster || !caster->body || monster_of(caster->body)) {
        bool is_born = caster == unit && self->is_being_born;
        return !is_born && monster_is_busy(self) ? RECEIVED_IN_FIGHT : RECEIVED_IN_PEACE;
    }
    if (!kind->is_harmful) return RECEIVED_IN_FIGHT;
    if (monster_evades(ctx, self, caster)) return EVADED;
    threat_provoke(ctx, self, fighter_beside(unit->body, caster), 0);
    return RECEIVED_IN_FIGHT;
}

static void changed(tyd_ctx *ctx, tyd_unit *unit) {
    if (!unit->body->zone) return;
    body_follow_speed(ctx, unit->body);
    struct monster *self = monster_of(unit->body);
    if (self && self->is_awake && monster_reacts(self)) monster_nudge(ctx, self);
}

static void damaged(tyd_ctx *ctx, tyd_unit *unit, const tyd_unit *attacker, int64_t amount) {
    struct monster *self = monster_of(unit->body);
    if (!self || !unit->body->zone) return;
    if (attacker)
        threat_provoke(ctx, self, fighter_beside(unit->body, attacker), amount * TYD_FIXED(1));
    if (self->is_awake && monster_reacts(self)) monster_nudge(ctx, self);
}

static void healed(tyd_ctx *ctx, tyd_unit *unit, tyd_actor source, int64_t amount) {
    threat_share_heal(ctx, fighter_of(unit->body), source, amount);
}

static void died(tyd_ctx *ctx, tyd_unit *unit, const tyd_unit *attacker) {
    if (!unit->body->zone) return;
    body_halt(ctx, unit->body);
    threat_forgive(ctx, fighter_of(unit->body));
    struct monster *self = monster_of(unit->body);
    if (!self) return;
    /* It may have had no time to call them. */
    pack_call(ctx, self, self->target ? self->target->foe : fighter_beside(unit->body, attacker));
    threat_clear(ctx, self);
    rules_end_fight(ctx, self);
    beat_stop(ctx, self);
    actions_force_state(ctx, self, TYD_STATE_DEAD);
    struct monster *master = add_master(ctx, self);
    if (master) monster_nudge(ctx, master);
    beat_set_alarm(ctx, self,
                   time_after(tyd_now(ctx), master ? ADD_CORPSE_TIME : self->row->respawn));
}

static void revived(tyd_ctx *ctx, tyd_unit *unit) {
    if (!unit->body->zone) return;
    struct monster *self = monster_of(unit->body);
    FOR_EACH_SIGHTING (each, &unit->body->watchers)
        threat_note(ctx, each->other, watchers_sighting(each));
    if (!self) return;
    beat_set_alarm(ctx, self, TYD_FOREVER);
    monster_begin_life(ctx, self);
    actions_reset_skills(ctx, self);
}

static void cast_ended(tyd_ctx *ctx, tyd_unit *unit) {
    struct monster *self = monster_of(unit->body);
    if (self && self->is_awake && monster_reacts(self)) monster_nudge(ctx, self);
}

static const struct unit_observer unit_observer = {body_locate, is_immune,        receive, changed,
                                                   damaged,     healed,           died,    revived,
                                                   cast_ended,  tyd_monster_taunt};

/* Of a player and a monster, the monster; of two players, NULL. */
static struct monster *monster_among(struct body *a, struct body *b) {
    return monster_of(a) ? monster_of(a) : monster_of(b);
}

static void sighted(tyd_ctx *ctx, struct body *watcher, struct sighting *sighting) {
    struct monster *self = monster_among(watcher, sighting->other);
    threat_note(ctx, watcher, sighting);
    if (self && (!self->is_awake || self->alone_since != TYD_FOREVER || monster_reacts(self)))
        monster_nudge(ctx, self);
}

static void lost_sight(tyd_ctx *ctx, struct body *watcher, struct body *seen) {
    struct monster *self = monster_among(watcher, seen);
    if (self && self->is_awake && !monster_has_company(self)) monster_nudge(ctx, self);
}

static void monster_moved(tyd_ctx *ctx, struct monster *self) {
    const struct body *body = &self->fighter.body;
    threat_review(ctx, self);
    bool is_news = self->target || self->extra_state != NO_EXTRA_STATE || !body->is_moving;
    if (is_news && !self->is_acting && self->is_awake && monster_reacts(self))
        monster_nudge(ctx, self);
}

static void moved(tyd_ctx *ctx, struct body *body) {
    if (unit_must_stand(body->unit)) skill_caster_moved(ctx, body->unit);
    if (monster_of(body)) monster_moved(ctx, monster_of(body));
    LIST_FOR_EACH (each, &fighter_of(body)->threats, struct threat_entry, in_foe) {
        struct monster *holder = each->holder;
        if (monster_reacts(holder) &&
            (holder->target == each || (holder->target && monster_is_held(holder))))
            monster_nudge(ctx, holder);
        threat_review(ctx, holder);
    }
}

static void leaving(tyd_ctx *ctx, struct body *body) {
    threat_forgive(ctx, fighter_of(body));
    struct monster *self = monster_of(body);
    if (self) self->is_nudged = true; /* it leaves only to stop, so it would never get another */
    cast_interrupt(ctx, body->unit, TYD_SKILL_CANCELLED, (tyd_actor){0});
    if (!self) return;
    rules_end_fight(ctx, self);
    threat_clear(ctx, self);
    monster_set_awake(self, false);
    if (self->row->drive == TYD_DRIVE_MANAGED) manager_assign(ctx, self, NO_PACE);
}

static void visit_foes(struct body *body, body_visitor *visit, void *context) {
    LIST_FOR_EACH (each, &fighter_of(body)->threats, struct threat_entry, in_foe) {
        if (each->holder->target == each) visit(context, &each->holder->fighter.body);
    }
}

const struct zone_observer ai_zone_observer = {
    sighted, threat_note, lost_sight, visit_foes, prefetch_for_step, moved, leaving};

static void fighter_init(struct fighter *self, tyd_unit *unit, side own_side, double sight) {
    body_init(&self->body, unit, own_side, sight);
    self->body.owner_size =
        own_side == SIDE_MONSTERS ? offsetof(struct monster, home) : sizeof *self;
    list_init(&self->threats);
    unit->observer = &unit_observer;
}

static void *allocate_lines(size_t size) {
    return aligned_alloc(CACHE_LINE, (size + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE);
}

tyd_status player_create(tyd_unit *unit, double sight) {
    struct fighter *self = allocate_lines(sizeof *self);
    if (self) fighter_init(self, unit, SIDE_PLAYERS, sight);
    return self ? TYD_OK : TYD_NO_MEMORY;
}

tyd_status monster_create(tyd_ctx *ctx, tyd_unit *unit, const char *row, double sight) {
    struct monster *self = allocate_lines(sizeof *self);
    if (!self) return TYD_NO_MEMORY;
    *self =
        (struct monster){.fighter.body.unit = unit, .extra_state = NO_EXTRA_STATE, .beat = NO_PACE};
    tyd_status status = take_row(ctx, self, row);
    if (status != TYD_OK) {
        free(self);
        return status;
    }
    list_init(&self->in_batch);
    list_init(&self->threats);
    fighter_init(&self->fighter, unit, SIDE_MONSTERS, sight > 0 ? sight : self->row->sight_range);
    return TYD_OK;
}

void fighter_destroy(tyd_ctx *ctx, tyd_unit *unit) {
    if (!unit->body) return;
    struct monster *self = monster_of(unit->body);
    body_leave(ctx, unit->body);
    if (self) {
        brain_leave(ctx, self);
        script_replace(self, NULL);
        table_release(self->table);
        free(self->dead_ends);
        free(self->memory);
    }
    free(fighter_of(unit->body));
    unit->body = NULL;
    unit->observer = NULL;
}

const tyd_monster_row *tyd_monster_row_of(const tyd_unit *unit) {
    return unit && monster_of(unit->body) ? monster_of(unit->body)->row : NULL;
}

const char *tyd_monster_state(const tyd_unit *unit) {
    symbol name = tyd_monster_row_of(unit) ? monster_of(unit->body)->state_name : NO_SYMBOL;
    return name != NO_SYMBOL ? symbols_text(&unit->buffs.core->names, name) : NULL;
}

bool tyd_monster_is_awake(const tyd_unit *unit) {
    return tyd_monster_row_of(unit) && monster_of(unit->body)->is_awake;
}

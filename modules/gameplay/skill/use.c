/* Begins casts, and lands skills. */
#include "skill/use.h"

#include <string.h>
#include <tickyard/timer.h>

#include "common/input/decimal.h"
#include "skill/area.h"
#include "table/library.h"
#include "unit/cast.h"
#include "unit/cooldowns.h"
#include "unit/pools.h"
#include "zone/movement.h"
#include "zone/regard.h"

static tyd_actor id_of(const tyd_unit *unit) {
    return unit ? unit->id : (tyd_actor){0};
}

static int64_t amount_of(const tyd_unit *unit, const tyd_skill_row *row) {
    wide_integer scaled = (wide_integer)MAX(tyd_unit_stat(unit, row->power_stat), 0) * row->power /
                          (TYD_FIXED(1) * TYD_FIXED(1));
    return (int64_t)MIN(row->damage + row->healing + scaled, TYD_AMOUNT_LIMIT);
}

/* One landing. */
typedef struct {
    tyd_ctx *ctx;
    tyd_unit *caster;
    const tyd_skill_row *row;
    int64_t amount;
} landing;

/* It is no fault that a buff is resisted. */
static void mind_outcome(const landing *self, tyd_status status) {
    if (status == TYD_OK || status == TYD_REFUSED) return;
    buff_core_warn(self->ctx, self->caster->buffs.core, "a part of the skill \"%s\" is lost: %s",
                   self->row->name, tyd_status_text(status));
}

static void give_buffs(const landing *self, tyd_actor to, tyd_names buffs) {
    for (size_t i = 0; i < buffs.count; i++) {
        tyd_buff_def def = {buffs.items[i], .source = self->caster->id};
        mind_outcome(self, tyd_buff_apply(self->ctx, to, &def));
    }
}

/* Damage comes before buffs, so that it does not break one that ends on damage. */
static void affect(const landing *self, victim one) {
    tyd_ctx *ctx = self->ctx;
    const tyd_skill_row *row = self->row;
    tyd_actor source = self->caster->id;
    if (row->interrupts) mind_outcome(self, tyd_skill_interrupt(ctx, one.id, source));
    if (row->dispels[0])
        mind_outcome(self,
                     tyd_buff_remove(ctx, one.id, &(tyd_buff_filter){.dispel = row->dispels}));
    if (self->amount > 0 && row->affects == TYD_AFFECTS_FOES) {
        tyd_damage damage = {self->amount, source, .kind = (uint32_t)row->damage_kind};
        mind_outcome(self, tyd_unit_damage(ctx, one.id, &damage));
    } else if (self->amount > 0) {
        mind_outcome(self, tyd_unit_heal(ctx, one.id, self->amount, source));
    }
    give_buffs(self, one.id, row->buffs);
    if (row->taunt > 0 && one.is_monster)
        mind_outcome(self, self->caster->observer->taunt(ctx, one.id, source, row->taunt));
}

static void land(tyd_ctx *ctx, tyd_unit *unit, const skill_row *skill, skill_aim aim,
                 tyd_actor target) {
    const tyd_skill_row *row = &skill->row;
    victims all;
    area_gather(ctx, unit, skill, aim, &all);
    cooldown_start(ctx, unit, row->name, row->cooldown);
    cast_announce(
        ctx, unit, row->name,
        (tyd_unit_event){.event = TYD_SKILL_LANDED, .other = target, .amount = (int64_t)all.count});
    landing self = {ctx, unit, row, amount_of(unit, row)};
    pool_pay(ctx, unit, row->pool, row->cost);
    for (size_t i = 0; i < all.count; i++) affect(&self, all.items[i]);
    give_buffs(&self, unit->id, row->self_buffs);
}

static tyd_status begin(tyd_ctx *ctx, tyd_unit *unit, const tyd_skill_row *row, skill_aim aim) {
    struct cast cast = {.row = row,
                        .name = symbols_add(&unit->buffs.core->names, span_of(row->name)),
                        .target = id_of(aim.target),
                        .at = aim.at,
                        .began = tyd_now(ctx),
                        .ends = tyd_now(ctx) + row->cast};
    if (!cast.name) return TYD_NO_MEMORY;
    tyd_timer_def def = {.after = row->cast, .opcode = OP_CAST_DUE, .label = "cast"};
    TYD_TRY(tyd_timer_start(ctx, &def, &cast.timer));
    if (!row->while_moving && tyd_unit_zone(unit).bits) body_halt(ctx, unit->body);
    cast.from = tyd_unit_position(ctx, unit);
    cast.table = table_retain((tyd_table *)library_find(tyd_module_shared(ctx), TYD_SKILLS_TABLE));
    unit->caster->cast = cast;
    cooldown_start(ctx, unit, TYD_SHARED_COOLDOWN, row->shared_cooldown);
    cast_announce(
        ctx, unit, row->name,
        (tyd_unit_event){.event = TYD_SKILL_BEGAN, .other = cast.target, .remaining = row->cast});
    return TYD_OK;
}

static void finish(tyd_ctx *ctx, tyd_unit *unit) {
    if (!unit_casting(unit) || tyd_now(ctx) < unit->caster->cast.ends) return;
    skill_aim aim;
    tyd_skill_reason why = skill_judge_landing(ctx, unit, &unit->caster->cast, &aim);
    if (why) {
        cast_interrupt(ctx, unit, why, (tyd_actor){0});
        return;
    }
    struct cast cast = cast_take(ctx, unit);
    land(ctx, unit, CONTAINER_OF(cast.row, const skill_row, row), aim, cast.target);
    table_release(cast.table);
    if (unit->observer) unit->observer->cast_ended(ctx, unit);
}

tyd_status skill_on_cast_due(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    tyd_unit *unit = state;
    unit->buffs.core->triggered = 0;
    buffs_open(&unit->buffs);
    finish(ctx, unit);
    buffs_close(&unit->buffs);
    return TYD_OK;
}

void skill_caster_moved(tyd_ctx *ctx, tyd_unit *unit) {
    const struct body *body = unit->body;
    if (body->is_moving || !points_match(body->place.at, unit->caster->cast.from))
        cast_interrupt(ctx, unit, TYD_SKILL_MOVED, (tyd_actor){0});
}

static tyd_status use(tyd_ctx *ctx, tyd_unit *unit, const order *given) {
    const skill_order *full = (const skill_order *)given;
    finish(ctx, unit); /* its timer may be behind this order in the mailbox */
    const skill_row *skill = skill_find(ctx, full->name);
    tyd_skill_def def = {full->name, given->source, full->at};
    skill_aim aim;
    tyd_skill_reason why = skill_judge(ctx, unit, skill ? &skill->row : NULL, &def, &aim);
    if (why || !skill) {
        tyd_unit_event news = {
            .event = TYD_SKILL_REFUSED, .other = def.target, .reason = (uint16_t)why};
        cast_announce(ctx, unit, skill ? skill->row.name : full->name, news);
        return TYD_REFUSED;
    }
    if (!caster_need(unit)) return TYD_NO_MEMORY;
    if (aim.target && aim.target != unit && unit->body->side == SIDE_PLAYERS)
        body_set_target(ctx, unit->body, aim.target->id);
    if (skill->row.cast > 0) return begin(ctx, unit, &skill->row, aim);
    cooldown_start(ctx, unit, TYD_SHARED_COOLDOWN, skill->row.shared_cooldown);
    land(ctx, unit, skill, aim, id_of(aim.target));
    return TYD_OK;
}

static tyd_status interrupt(tyd_ctx *ctx, tyd_unit *unit, const order *given) {
    const tyd_skill_row *row = unit_casting(unit);
    if (row && given->source.bits == unit->id.bits) {
        cast_interrupt(ctx, unit, TYD_SKILL_CANCELLED, unit->id);
    } else if (row && !row->uninterruptible) {
        cast_interrupt(ctx, unit, TYD_SKILL_BROKEN, given->source);
    }
    return TYD_OK;
}

tyd_status skill_on_order(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    return order_obey(ctx, state, msg, msg->opcode == OP_USE_SKILL ? use : interrupt);
}

/* A name that no row could have is refused as unknown, and goes no further. */
tyd_status tyd_skill_use(tyd_ctx *ctx, tyd_actor unit, const tyd_skill_def *def) {
    if (!def) return TYD_INVALID;
    skill_order made = {{.source = def->target}, .at = def->at};
    if (name_copy(made.name, def->name) && name_fault((span){made.name, strlen(made.name)}))
        name_copy(made.name, NULL);
    return order_give(ctx, unit, OP_USE_SKILL, use, &made.head, sizeof made);
}

tyd_status tyd_skill_interrupt(tyd_ctx *ctx, tyd_actor unit, tyd_actor source) {
    return order_give(ctx, unit, OP_INTERRUPT, interrupt, &(order){.source = source},
                      sizeof(order));
}

/* Gives and obeys the orders that concern hp, stats and buffs. */
#include "unit/orders.h"

#include "unit/health.h"
#include "unit/pools.h"
#include "unit/stats.h"

static tyd_status carry_out_now(tyd_ctx *ctx, tyd_unit *unit, order_fn *carry_out,
                                const order *given) {
    struct buff_core *core = unit->buffs.core;
    buffs_open(&unit->buffs);
    uint32_t outer_depth = core->depth;
    core->depth = given->depth;
    tyd_status status = carry_out(ctx, unit, given);
    core->depth = outer_depth;
    buffs_close(&unit->buffs);
    return status;
}

tyd_status order_give(tyd_ctx *ctx, tyd_actor to, uint16_t opcode, order_fn *carry_out,
                      order *given, size_t size) {
    tyd_scope outer = tyd_module_enter(ctx, TYD_GAME_MODULE);
    struct buff_core *core = outer.bits ? tyd_module_state(ctx) : NULL;
    tyd_status status = core ? TYD_LIMIT : TYD_NOT_FOUND;
    if (core && buff_core_allows_order(ctx, core)) {
        tyd_unit *unit = to.bits == tyd_self(ctx).bits ? unit_find(ctx, to) : NULL;
        given->depth = core->depth;
        status = unit ? carry_out_now(ctx, unit, carry_out, given)
                      : tyd_send(ctx, to, opcode, tyd_bytes_of(given, size));
    }
    tyd_module_leave(ctx, outer);
    return status;
}

tyd_status order_obey(tyd_ctx *ctx, tyd_unit *unit, const tyd_msg *msg, order_fn *carry_out) {
    unit->buffs.core->triggered = 0;
    tyd_status status = carry_out_now(ctx, unit, carry_out, msg->body.data);
    return status == TYD_REFUSED ? TYD_OK : status;
}

static tyd_status apply(tyd_ctx *ctx, tyd_unit *unit, const order *given) {
    const named_order *full = (const named_order *)given;
    tyd_buff_def def = {full->name, given->source, full->duration, given->amount, full->stacks};
    return buffs_apply(ctx, &unit->buffs, &def);
}

static const char *unless_empty(const char *text) {
    return text[0] ? text : NULL;
}

static tyd_status remove_buffs(tyd_ctx *ctx, tyd_unit *unit, const order *given) {
    const remove_order *full = (const remove_order *)given;
    tyd_buff_filter filter = {unless_empty(full->named.name), unless_empty(full->tag),
                              unless_empty(full->dispel),     given->source,
                              (uint64_t)given->amount,        full->named.stacks};
    buffs_remove(ctx, &unit->buffs, &filter);
    return TYD_OK;
}

static tyd_status damage(tyd_ctx *ctx, tyd_unit *unit, const order *given) {
    unit_damage(ctx, unit, (tyd_damage){given->amount, given->source, .kind = given->kind});
    return TYD_OK;
}

static tyd_status heal(tyd_ctx *ctx, tyd_unit *unit, const order *given) {
    unit_heal(ctx, unit, given->amount, given->source);
    return TYD_OK;
}

static tyd_status revive(tyd_ctx *ctx, tyd_unit *unit, const order *given) {
    unit_revive(ctx, unit, given->amount);
    return TYD_OK;
}

static tyd_status set_base(tyd_ctx *ctx, tyd_unit *unit, const order *given) {
    tyd_status status = stat_set_base(ctx, unit, ((const named_order *)given)->name, given->amount);
    pools_open_new(ctx, unit);
    if (unit->caster) pools_review(ctx, unit);
    if (unit->observer) unit->observer->changed(ctx, unit);
    return status;
}

tyd_status unit_on_order(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    static order_fn *const by_opcode[] = {apply, remove_buffs, damage, heal, revive, set_base};
    return order_obey(ctx, state, msg, by_opcode[msg->opcode - OP_APPLY]);
}

tyd_status unit_on_buff_due(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    buffs_wake(ctx, &((tyd_unit *)state)->buffs, msg);
    return TYD_OK;
}

/* The end of a watch, or the event of a death or a passage. Each comes from the source. */
tyd_status unit_on_source_gone(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    const tyd_unit_event *event = msg->body.size >= sizeof *event ? msg->body.data : NULL;
    if (event && event->event == TYD_UNIT_PASSED && event->other.bits == event->unit.bits)
        return TYD_OK;
    struct buffs *buffs = &((tyd_unit *)state)->buffs;
    buffs->core->triggered = 0;
    buffs_open(buffs);
    buffs_lose_source(ctx, buffs, msg->sender);
    buffs_close(buffs);
    return TYD_OK;
}

static bool is_known_buff(tyd_ctx *ctx, const char *name) {
    if (tyd_table_find(tyd_table_get(ctx, BUFFS_TABLE), name)) return true;
    tyd_scope outer = tyd_module_enter(ctx, TYD_GAME_MODULE);
    struct buff_core *core = outer.bits ? tyd_module_state(ctx) : NULL;
    if (core) buff_core_warn(ctx, core, "the table of buffs has no \"%s\"", name);
    tyd_module_leave(ctx, outer);
    return false;
}

tyd_status tyd_buff_apply(tyd_ctx *ctx, tyd_actor unit, const tyd_buff_def *def) {
    if (!def) return TYD_INVALID;
    named_order made = {
        {.source = def->source, .amount = def->amount}, def->duration, .stacks = def->stacks};
    bool has_duration =
        def->duration == TYD_FOREVER || (def->duration >= 0 && def->duration <= BUFF_TIME_MAX);
    if (!name_copy(made.name, def->name) || !has_duration || def->amount > TYD_AMOUNT_LIMIT ||
        (def->amount < -TYD_AMOUNT_LIMIT && def->amount != TYD_ZERO))
        return TYD_INVALID;
    if (!is_known_buff(ctx, def->name)) return TYD_NOT_FOUND;
    return order_give(ctx, unit, OP_APPLY, apply, &made.head, sizeof made);
}

tyd_status tyd_buff_remove(tyd_ctx *ctx, tyd_actor unit, const tyd_buff_filter *filter) {
    if (!filter) return TYD_INVALID;
    remove_order made = {.named = {{.source = filter->source, .amount = (int64_t)filter->id},
                                   .stacks = filter->stacks}};
    if ((filter->name && !name_copy(made.named.name, filter->name)) ||
        (filter->tag && !name_copy(made.tag, filter->tag)) ||
        (filter->dispel && !name_copy(made.dispel, filter->dispel)))
        return TYD_INVALID;
    return order_give(ctx, unit, OP_REMOVE, remove_buffs, &made.named.head, sizeof made);
}

static tyd_status give_amount(tyd_ctx *ctx, tyd_actor unit, uint16_t opcode, order_fn *carry_out,
                              order made) {
    if (!amount_is_valid(made.amount)) return TYD_INVALID;
    return order_give(ctx, unit, opcode, carry_out, &made, sizeof made);
}

tyd_status tyd_unit_damage(tyd_ctx *ctx, tyd_actor unit, const tyd_damage *dealt) {
    if (!dealt) return TYD_INVALID;
    return give_amount(ctx, unit, OP_DAMAGE, damage,
                       (order){0, dealt->kind, dealt->source, dealt->amount});
}

tyd_status tyd_unit_heal(tyd_ctx *ctx, tyd_actor unit, int64_t amount, tyd_actor source) {
    return give_amount(ctx, unit, OP_HEAL, heal, (order){.source = source, .amount = amount});
}

tyd_status tyd_unit_revive(tyd_ctx *ctx, tyd_actor unit, int64_t hp) {
    return give_amount(ctx, unit, OP_REVIVE, revive, (order){.amount = hp});
}

tyd_status tyd_unit_set_base(tyd_ctx *ctx, tyd_actor unit, const char *stat, tyd_fixed base) {
    named_order made = {.head.amount = base};
    if (!stat_is_valid(stat, base)) return TYD_INVALID;
    name_copy(made.name, stat);
    return order_give(ctx, unit, OP_SET_BASE, set_base, &made.head, sizeof made);
}

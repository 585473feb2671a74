/* Interrupts casts, and lets game code read them. */
#include "unit/cast.h"

#include <tickyard/timer.h>

#include "unit/cooldowns.h"
#include "unit/pools.h"

tyd_skill_reason cast_hindrance(const tyd_unit *unit, const tyd_skill_row *row) {
    if (unit->buffs.is_dead || unit->buffs.is_leaving) return TYD_SKILL_DEAD;
    for (size_t i = 0; i < row->needs.count; i++) {
        if (!tyd_unit_has_tag(unit, row->needs.items[i])) return TYD_SKILL_NOT_ALLOWED;
    }
    if (unit->buffs.traits & TRAIT_STUN) return TYD_SKILL_STUNNED;
    for (size_t i = 0; i < row->blocked_by.count; i++) {
        if (tyd_unit_has_tag(unit, row->blocked_by.items[i])) return TYD_SKILL_BLOCKED;
    }
    return TYD_SKILL_OK;
}

void cast_announce(tyd_ctx *ctx, tyd_unit *unit, const char *name, tyd_unit_event news) {
    name_copy(news.name, name);
    unit_announce(ctx, unit, &news);
}

/* Another actor can't cancel the timer, which then finds no cast that is due. */
struct cast cast_take(tyd_ctx *ctx, tyd_unit *unit) {
    struct cast taken = unit->caster->cast;
    tyd_timer_cancel(ctx, taken.timer);
    unit->caster->cast = (struct cast){0};
    return taken;
}

/* Or else the caster would begin again at once, and the interruption would be for nothing. */
static bool starts_cooldown(tyd_skill_reason why) {
    return why == TYD_SKILL_STUNNED || why == TYD_SKILL_BLOCKED || why == TYD_SKILL_DAMAGED ||
           why == TYD_SKILL_BROKEN;
}

void cast_interrupt(tyd_ctx *ctx, tyd_unit *unit, tyd_skill_reason why, tyd_actor by) {
    if (!unit_casting(unit)) return;
    struct cast ended = cast_take(ctx, unit);
    if (starts_cooldown(why)) cooldown_start(ctx, unit, ended.row->name, ended.row->cooldown);
    cast_announce(
        ctx, unit, ended.row->name,
        (tyd_unit_event){.event = TYD_SKILL_INTERRUPTED, .other = by, .reason = (uint16_t)why});
    table_release(ended.table);
    if (unit->observer) unit->observer->cast_ended(ctx, unit);
}

void cast_review(tyd_ctx *ctx, tyd_unit *unit) {
    const tyd_skill_row *row = unit_casting(unit);
    tyd_skill_reason why =
        row && !unit->buffs.is_leaving ? cast_hindrance(unit, row) : TYD_SKILL_OK;
    if (why) cast_interrupt(ctx, unit, why, (tyd_actor){0});
    pools_review(ctx, unit);
}

void cast_suffer(tyd_ctx *ctx, tyd_unit *unit, tyd_actor attacker) {
    const tyd_skill_row *row = unit_casting(unit);
    if (unit->buffs.is_dead) {
        cast_interrupt(ctx, unit, TYD_SKILL_DEAD, attacker);
        pools_review(ctx, unit);
    } else if (row && row->ends_on_damage) {
        cast_interrupt(ctx, unit, TYD_SKILL_DAMAGED, attacker);
    }
}

tyd_status tyd_unit_cast(const tyd_unit *unit, tyd_cast *cast) {
    if (!cast) return TYD_INVALID;
    if (!unit || !unit_casting(unit)) return TYD_NOT_FOUND;
    const struct cast *own = &unit->caster->cast;
    *cast = (tyd_cast){symbols_text(&unit->buffs.core->names, own->name), own->target, own->at,
                       own->began, own->ends};
    return TYD_OK;
}

const char *tyd_skill_reason_name(tyd_skill_reason reason) {
    static const char *const names[] = {
        "ok",        "unknown",      "dead",    "not_allowed", "stunned",  "blocked",
        "no_target", "wrong_target", "too_far", "no_line",     "busy",     "not_ready",
        "cant_pay",  "moved",        "damaged", "broken",      "cancelled"};
    _Static_assert(COUNT_OF(names) == TYD_SKILL_CANCELLED + 1, "a reason has no name");
    return (size_t)reason < COUNT_OF(names) ? names[reason] : "unknown";
}

const char *tyd_unit_event_reason(const tyd_unit_event *event) {
    if (!event || !event->reason) return NULL;
    return event->event == TYD_SKILL_INTERRUPTED || event->event == TYD_SKILL_REFUSED
               ? tyd_skill_reason_name((tyd_skill_reason)event->reason)
               : tyd_buff_reason_name((tyd_buff_reason)event->reason);
}

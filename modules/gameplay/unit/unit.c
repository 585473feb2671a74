/* Publishes a unit's events, and lets game code read all of it but its stats. */
#include "unit/unit.h"

#include "buff/view.h"

void unit_announce(tyd_ctx *ctx, tyd_unit *self, tyd_unit_event *event) {
    if (self->listener) self->listener->hear(ctx, self, event);
    if (!tyd_event_is_heard(ctx, event->event)) return;
    event->time = tyd_now(ctx);
    event->unit = self->id;
    event->hp = self->hp;
    if (self->observer) self->observer->locate(self, event);
    const uint64_t keys[] = {self->id.bits, 0, event->zone.bits};
    for (size_t i = 0; i < COUNT_OF(keys) - !event->zone.bits; i++) {
        tyd_status status = tyd_publish(ctx, tyd_topic_of(event->event, keys[i]), TYD_BODY(*event));
        if (LIKELY(status == TYD_OK)) continue;
        buff_core_warn(ctx, self->buffs.core, "a unit's event %u is lost: %s", event->event,
                       tyd_status_text(status));
    }
}

const tyd_unit *tyd_unit_of(tyd_ctx *ctx, tyd_actor actor) {
    tyd_scope outer = tyd_module_enter(ctx, TYD_GAME_MODULE);
    const tyd_unit *unit = outer.bits ? unit_find(ctx, actor) : NULL;
    tyd_module_leave(ctx, outer);
    return unit;
}

int64_t tyd_unit_hp(const tyd_unit *unit) {
    return unit ? unit->hp : 0;
}

bool tyd_unit_has_tag(const tyd_unit *unit, const char *tag) {
    symbol wanted = unit ? symbols_find(&unit->buffs.core->names, tag) : NO_SYMBOL;
    for (size_t i = 0; wanted && i < unit->buffs.count; i++) {
        const struct buff *each = &unit->buffs.items[i];
        if (buff_is_live(each) && symbol_list_has(each->kind->tags, wanted)) return true;
    }
    return false;
}

uint32_t tyd_unit_stacks(const tyd_unit *unit, const char *buff) {
    symbol wanted = unit ? symbols_find(&unit->buffs.core->names, buff) : NO_SYMBOL;
    uint32_t stacks = 0;
    for (size_t i = 0; wanted && i < unit->buffs.count; i++) {
        if (unit->buffs.items[i].kind->name == wanted) stacks += unit->buffs.items[i].stacks;
    }
    return stacks;
}

tyd_status tyd_unit_buff(const tyd_ctx *ctx, const tyd_unit *unit, size_t index, tyd_buff *buff) {
    if (!buff) return TYD_INVALID;
    for (size_t i = 0; unit && i < unit->buffs.count; i++) {
        if (!buff_is_live(&unit->buffs.items[i]) || index-- > 0) continue;
        *buff = buff_view(ctx, &unit->buffs.items[i]);
        return TYD_OK;
    }
    return TYD_NOT_FOUND;
}

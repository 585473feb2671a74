/* Publishes a unit's events. */
#include "unit/unit.h"

void unit_announce(tyd_ctx *ctx, tyd_unit *self, tyd_unit_event *event) {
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

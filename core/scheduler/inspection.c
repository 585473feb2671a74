/* Takes what hooks show. */
#include "scheduler/inspection.h"

#include <stdio.h>

#include "scheduler/context.h"

enum { VALUE_SIZE = 401 };

bool inspection_run(struct shard *shard, struct actor *actor, tyd_inspection *self) {
    if (actor->flags & ACTOR_ENDING) return true; /* an `on_stop` may have freed half its state */
    for (; self->part < actor->parts_started && !self->is_full; self->part++) {
        const struct actor_part *part = &actor->type->parts[self->part];
        if (!part->def.on_inspect || part_is_idle(shard, actor, self->part)) continue;
        tyd_ctx ctx = {.shard = shard, .actor = actor, .self = actor->id};
        context_enter(&ctx, &shard->handlers[part->hooks + HOOK_GUEST]);
        self->module = part->module->name;
        activity_set_running(&shard->activity, true);
        part->def.on_inspect(&ctx, actor_state(shard, actor, ctx.handler), self);
        activity_set_running(&shard->activity, false);
        if (self->cursor != 0) return self->is_full;
    }
    return true;
}

bool tyd_show(tyd_inspection *inspection, const char *section, const char *name, const char *format,
              ...) {
    if (inspection->is_full) return false;
    char value[VALUE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(value, sizeof value, format, arguments);
    va_end(arguments);
    return tyd_show_fields(inspection, section, &(tyd_field){name, .text = value}, 1);
}

bool tyd_show_fields(tyd_inspection *inspection, const char *section, const tyd_field *fields,
                     size_t count) {
    if (!inspection->is_full && fields && count > 0)
        inspection->is_full = !inspection->take(inspection, section, fields, count);
    return !inspection->is_full;
}

const char *tyd_inspection_view(const tyd_inspection *inspection) {
    return inspection->view;
}

uint64_t *tyd_inspection_cursor(tyd_inspection *inspection) {
    return &inspection->cursor;
}

/* Fills in and writes rows. */
#include "api/rows.h"

#include "request/waits.h"

enum { SHOWN_TEXT_MAX = 400 };

static const char *state_of(const struct shard *shard, const struct actor *actor) {
    if (actor->flags & ACTOR_STOPPING) return "stopping";
    if (waiting_fiber(shard, actor)) return "awaiting";
    if (actor->flags & ACTOR_HELD) return actor->failure ? "restarting" : "waiting_for_stack";
    return actor->flags & ACTOR_SCHEDULED ? "ready" : "idle";
}

void actor_row_fill(actor_row *row, const struct shard *shard, const struct actor *actor) {
    *row = (actor_row){{row->head.rank, actor->id},    actor->type->original,
                       state_of(shard, actor),         actor->depth,
                       actor->type->mailbox,           oldest_age(shard, actor),
                       .busy = busy_time(shard, actor)};
    if (actor->extras) row->name = actor_extras(shard, actor)->name;
}

void actor_row_put(json object, const actor_row *row) {
    json_id(object, "id", row->head.id);
    json_integer(object, "core", id_core(row->head.id));
    json_string(object, "type", row->type->def.name);
    json_string(object, "module", row->type->module->name);
    json_optional(object, "name", row->name.text);
    json_string(object, "state", row->state);
    json_integer(object, "depth", row->depth);
    json_integer(object, "mailbox_limit", row->mailbox);
    json_signed(object, "oldest_ns", row->oldest);
    json_signed(object, "busy_ns", row->busy);
}

uint16_t timer_opcode(const struct shard *shard, const struct actor_timer *timer) {
    if (timer->base.role != ROLE_PLANNED) return shard->handlers[timer->handler].opcode;
    const struct timer_action *action = timer_plan_action(timer->base.plan, timer->base.plan->step);
    return shard->handlers[action->handler].opcode;
}

void timer_offer(ranking *best, const struct shard *shard, const struct actor_timer *timer,
                 uint32_t index) {
    const struct timer *base = &timer->base;
    timer_row *row = ranking_offer(best, (uint64_t)time_left(shard, timer),
                                   timers_id(&shard->timers, base, index).bits);
    if (!row) return;
    const struct actor *owner = actor_at(shard, timer->owner);
    *row = (timer_row){row->head,
                       owner->id,
                       owner->type->original,
                       &shard->labels.items[timer->label],
                       timer_opcode(shard, timer),
                       base->state,
                       base->has_plan ? base->plan->steps[base->plan->step].every : base->period};
}

void timer_row_write(json array, const void *written) {
    const timer_row *row = written;
    json item = json_object(array, NULL);
    json_id(item, "id", row->head.id);
    json_integer(item, "core", id_core(row->actor));
    json_id(item, "actor", row->actor);
    json_string(item, "actor_type", row->type->def.name);
    json_string(item, "module", row->label->module->name);
    json_optional(item, "label", row->label->text);
    json_integer(item, "opcode", row->opcode);
    json_string(item, "state",
                row->state == TIMER_ARMED ? "armed"
                : row->state == TIMER_DUE ? "due"
                                          : "paused");
    json_optional_integer(item, "due_in_ns", (int64_t)row->head.rank);
    json_optional_integer(item, "every_ns", row->period ? row->period : -1);
}

static bool take_line(tyd_inspection *inspection, const char *module, const char *section,
                      const char *name, const char *value) {
    transcript *self = CONTAINER_OF(inspection, transcript, inspection);
    const char *const texts[] = {module, section, name, value};
    size_t used = self->used;
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        size_t size = strnlen(texts[i], SHOWN_TEXT_MAX);
        if (self->lines_left == 0 || used + size >= self->room) return false;
        *(char *)mempcpy((char *)(self + 1) + used, texts[i], size) = '\0';
        used += size + 1;
    }
    self->used = used;
    self->lines_left--;
    return true;
}

transcript transcript_of(const char *view, size_t lines, size_t room) {
    return (transcript){{view, .take = take_line}, room, 0, lines};
}

bool transcript_next(const transcript *self, size_t *offset, shown_line *line) {
    if (*offset >= self->used) return false;
    const char **texts[] = {&line->module, &line->section, &line->name, &line->value};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        *texts[i] = (const char *)(self + 1) + *offset;
        *offset += strlen(*texts[i]) + 1;
    }
    return true;
}

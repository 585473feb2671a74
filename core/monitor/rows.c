/* Copies an actor and a timer. */
#include "monitor/rows.h"

#include "scheduler/fiber.h"

static const char *state_of(const struct shard *shard, const struct actor *actor) {
    if (actor->flags & ACTOR_STOPPING) return "stopping";
    if (waiting_fiber(shard, actor)) return "awaiting";
    const struct actor_extras *extras = actor_extras(shard, actor);
    if (extras && extras->is_paused)
        return extras->joined_by ? "in_transaction" : "waiting_for_disk";
    if (actor->flags & ACTOR_HELD) return actor->failure ? "restarting" : "waiting_for_stack";
    return actor->flags & ACTOR_SCHEDULED ? "ready" : "idle";
}

void actor_row_fill(actor_row *row, const struct shard *shard, const struct actor *actor) {
    const struct actor_type *type = actor->type->original;
    *row = (actor_row){{row->head.rank, actor->id},
                       type->def.name,
                       type->module->name,
                       state_of(shard, actor),
                       actor->depth,
                       actor->type->mailbox,
                       oldest_age(shard, actor),
                       .busy = busy_time(shard, actor)};
    if (actor->extras) memcpy(row->name, name_of(shard, actor), sizeof row->name);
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
                                   timers_id(&shard->timers->all, base, index).bits);
    if (!row) return;
    const struct actor *owner = actor_at(shard, timer->owner);
    const struct label *label = &shard->timers->labels.items[timer->label];
    const char *state = base->state == TIMER_ARMED ? "armed"
                        : base->state == TIMER_DUE ? "due"
                                                   : "paused";
    *row = (timer_row){row->head,
                       owner->id,
                       owner->type->original->def.name,
                       label->module->name,
                       label->text,
                       state,
                       timer_opcode(shard, timer),
                       base->has_plan ? base->plan->steps[base->plan->step].every : base->period};
}

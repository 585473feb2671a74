/* Copies an actor and a timer, and finds what people call actors and clients. */
#include "monitor/rows.h"

#include "persist/durable.h"
#include "scheduler/description.h"
#include "scheduler/fiber.h"

/* A timer that must never end, such as a buff's, repeats after this long. */
#define CENTURY TYD_DAYS(36500)

const char *client_title(const struct client *client) {
    const struct login *login = client->login;
    return !login ? "" : login->name[0] ? login->name : login->account.text;
}

unsigned actor_describe(struct shard *shard, struct actor *actor, tyd_description *description) {
    memset(description->name, 0, sizeof description->name);
    description->link_count = 0;
    bool is_own = actor->type->def.route == TYD_PER_CLIENT;
    description->client = is_own ? gateway_owner_of(shard->gateway, actor->id).bits : 0;
    const struct client *owner = is_own ? client_find(shard->gateway, description->client) : NULL;
    if (owner) tyd_describe_name(description, client_title(owner));
    return description_run(shard, actor, description);
}

uint32_t match_distance(const char *text, const char *search) {
    return text[0] && strcasestr(text, search) ? (uint32_t)(strlen(text) - strlen(search))
                                               : NO_MATCH;
}

static const char *state_of(const struct shard *shard, const struct actor *actor) {
    if (actor->flags & ACTOR_STOPPING) return "stopping";
    if (waiting_fiber(shard, actor)) return "awaiting";
    const struct actor_extras *extras = actor_extras(shard, actor);
    if (extras && extras->is_paused)
        return extras->joined_by ? "in_transaction" : "waiting_for_disk";
    if (actor->flags & ACTOR_HELD) return actor->failure ? "restarting" : "waiting_for_stack";
    return actor->flags & ACTOR_SCHEDULED ? "ready" : "idle";
}

void actor_row_fill(actor_row *row, const struct shard *shard, const struct actor *actor,
                    const tyd_description *description) {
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
    memcpy(row->display_name, description->name, sizeof row->display_name);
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
                       .period = base->has_plan ? base->plan->steps[base->plan->step].every
                                                : base->period};
    if (row->period >= CENTURY) row->period = 0;
    const struct record *record =
        row->opcode == OPCODE_DURABLE_ALARM ? actor_record(shard, owner) : NULL;
    const durable_timer *next = record ? durable_earliest(record) : NULL;
    if (!next) return;
    row->durable_count = record->timer_count;
    memcpy(row->next_durable, next->name.text, sizeof row->next_durable);
}

/* Keeps each actor's list of timers. */
#include "timer/actor_timers.h"

#include "job/jobs.h"
#include "scheduler/delivery.h"
#include "timer/calendar_timers.h"

void actor_timers_init(struct actor_timers *self, struct shard *shard, tz_database *zones,
                       tyd_time now) {
    timers_init(&self->all, shard->core, shard_limits(shard)->tick, now,
                sizeof(struct actor_timer));
    self->all.wheel.owners = &shard->actors.slots;
    self->zones = zones;
    list_init(&self->on_calendar);
    shard->timers = self;
    shard->clock = &self->all.wheel;
    shard->now = shard->clock->now;
}

void actor_timers_free(struct shard *shard) {
    calendar_timers_free(shard);
    labels_free(&shard->timers->labels);
    timers_free(&shard->timers->all);
}

tyd_time actor_timers_deadline(struct shard *shard) {
    return timers_next_deadline(&shard->timers->all);
}

struct actor_timer *actor_timer_adopt(struct shard *shard, struct actor *actor, struct timer *item,
                                      uint32_t index) {
    struct actor_timer *own = (struct actor_timer *)item;
    own->owner = id_index(actor->id);
    own->previous = 0;
    own->next = actor->first_timer;
    if (own->next) timer_at(shard, own->next)->previous = index;
    actor->first_timer = index;
    return own;
}

struct actor_timer *actor_timer_start_internal(struct shard *shard, struct actor *actor,
                                               uint8_t role, tyd_duration after, tyd_timer *id) {
    uint32_t index;
    struct timer *item =
        timers_start(&shard->timers->all, &(timer_step){.after = after}, true, &index);
    if (!item) return NULL;
    item->role = role;
    ((struct actor_timer *)item)->reprieves = 0;
    *id = timers_id(&shard->timers->all, item, index);
    counter_add(&shard->metrics.requests, role != ROLE_ALARM);
    return actor_timer_adopt(shard, actor, item, index);
}

void actor_timer_drop_job(struct shard *shard, struct actor_timer *own) {
    if (own->base.role != ROLE_PLANNED || !own->planned.job) return;
    job_abandon(shard, own->planned.job);
    own->planned.job = NULL;
}

/* Has the watched actor's core forget the watch too. */
static void watch_give_up(struct shard *shard, const struct actor_timer *record, uint32_t index) {
    if (record->base.state != TIMER_ARMED) return; /* its answer has come */
    struct envelope *order = envelope_new(shard, KIND_UNWATCH, record->request.asked);
    if (!order) return;
    order->from = actor_at(shard, record->owner)->id;
    order->token = timers_id(&shard->timers->all, &record->base, index).bits;
    dispatch(shard, order);
}

void actor_timer_end(struct shard *shard, struct actor_timer *own, uint32_t index) {
    if (own->next) timer_at(shard, own->next)->previous = own->previous;
    if (own->previous) {
        timer_at(shard, own->previous)->next = own->next;
    } else {
        actor_at(shard, own->owner)->first_timer = own->next;
    }
    if (timer_is_internal(own)) {
        counter_subtract(&shard->metrics.requests, own->base.role != ROLE_ALARM);
        if (own->base.role == ROLE_WATCH) watch_give_up(shard, own, index);
        if (own->base.role == ROLE_JOB_DEADLINE) job_abandon(shard, own->request.job);
    } else {
        counter_subtract(&shard->metrics.timers, 1);
        counter_subtract(&shard->timers->labels.items[own->label].live, 1);
        actor_timer_drop_job(shard, own);
        if (calendar_timer_of(own)) calendar_timer_free(shard, calendar_timer_of(own));
    }
    timers_end(&shard->timers->all, &own->base, index);
}

void actor_timer_cancel(struct shard *shard, struct actor_timer *own, uint32_t index) {
    counter_add(&shard->metrics.timers_cancelled, !timer_is_internal(own));
    actor_timer_end(shard, own, index);
}

void actor_timers_end_all(struct shard *shard, struct actor *actor) {
    while (actor->first_timer)
        actor_timer_cancel(shard, timer_at(shard, actor->first_timer), actor->first_timer);
}

uint16_t actor_timer_handler(const struct shard *shard, const struct envelope *envelope) {
    const struct actor_timer *own = actor_timer_find(shard, (tyd_timer){envelope->token});
    if (!own || (envelope->kind == KIND_TIMER && own->base.state != TIMER_DUE)) return NO_HANDLER;
    if (own->base.role != ROLE_PLANNED) return own->handler;
    const struct timer_action *action = timer_plan_action(own->base.plan, own->base.plan->step);
    return action->handler;
}

void actor_timers_validate(const struct shard *shard) {
    uint64_t of_games = 0, on_calendar = 0, labelled = 0;
    FOR_EACH_ACTOR (actor, &shard->actors) {
        for (uint32_t index = actor->first_timer, previous = 0; index;) {
            const struct actor_timer *timer =
                registry_live(&shard->timers->all.wheel.timers, index);
            CHECK(timer && timer->previous == previous && timer->owner == id_index(actor->id));
            of_games += !timer_is_internal(timer);
            on_calendar += calendar_timer_of(timer) != NULL;
            previous = index;
            index = timer->next;
        }
    }
    for (uint32_t i = 0; i < atomic_load(&shard->timers->labels.count); i++)
        labelled += counter_get(&shard->timers->labels.items[i].live);
    CHECK(of_games == counter_get(&shard->metrics.timers) && of_games == labelled);
    CHECK(on_calendar == list_length(&shard->timers->on_calendar));
}

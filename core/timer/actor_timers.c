/* Fires and ends actors' timers. */
#include "timer/actor_timers.h"

#include "job/jobs.h"
#include "lifecycle/ranks.h"
#include "request/deadlines.h"
#include "request/requests.h"
#include "request/watch.h"
#include "scheduler/mailbox.h"
#include "timer/calendar_timers.h"

/* A step's firings, less those that still wait for their turn. Under overload timers then queue in
 * the wheel, where they hold up no I/O, and what is fetched for a firing stays in the cache. */
enum { FIRINGS_MIN = 32, FIRINGS_MAX = 256, VISITS_PER_STEP = 4096 };

static struct actor_timer *timer_at(const struct shard *shard, uint32_t index) {
    return (struct actor_timer *)wheel_timer(&shard->timers.wheel, index);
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
    struct timer *item = timers_start(&shard->timers, &(timer_step){.after = after}, true, &index);
    if (!item) return NULL;
    item->role = role;
    ((struct actor_timer *)item)->reprieves = 0;
    *id = timers_id(&shard->timers, item, index);
    counter_add(&shard->metrics.requests, role != ROLE_ALARM);
    return actor_timer_adopt(shard, actor, item, index);
}

void actor_timer_drop_job(struct shard *shard, struct actor_timer *own) {
    if (own->base.role != ROLE_PLANNED || !own->planned.job) return;
    job_abandon(shard, own->planned.job);
    own->planned.job = NULL;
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
        counter_subtract(&shard->labels.items[own->label].live, 1);
        actor_timer_drop_job(shard, own);
        if (calendar_timer_of(own)) calendar_timer_free(shard, calendar_timer_of(own));
    }
    timers_end(&shard->timers, &own->base, index);
}

void actor_timer_cancel(struct shard *shard, struct actor_timer *own, uint32_t index) {
    counter_add(&shard->metrics.timers_cancelled, !timer_is_internal(own));
    actor_timer_end(shard, own, index);
}

void actor_timers_end_all(struct shard *shard, struct actor *actor) {
    while (actor->first_timer) {
        actor_timer_cancel(shard, timer_at(shard, actor->first_timer), actor->first_timer);
    }
}

static ALWAYS_INLINE bool is_for_mailbox(struct shard *shard, struct actor_timer *own,
                                         uint32_t index) {
    if (UNLIKELY(timer_is_internal(own))) return deadline_pass(shard, own, index);
    return !is_silenced(shard, actor_at(shard, own->owner));
}

void actor_timers_fire(struct shard *shard) {
    size_t visits = VISITS_PER_STEP;
    if (!shard->is_behind) shard->timers_waiting = 0;
    uint32_t budget = FIRINGS_MAX - MIN(shard->timers_waiting, FIRINGS_MAX - FIRINGS_MIN);
    /* The envelope comes first: without one, the timer must stay in the wheel. */
    for (struct envelope *envelope; budget-- > 0 && (envelope = pool_take(&shard->envelopes));) {
        uint32_t index;
        struct timer *item = timers_pop(&shard->timers, &index, &visits);
        if (UNLIKELY(!item || !is_for_mailbox(shard, (struct actor_timer *)item, index))) {
            pool_give(&shard->envelopes, envelope);
            if (!item) return;
            continue;
        }
        envelope->kind = KIND_TIMER;
        envelope->size = 0;
        envelope->handler =
            item->role == ROLE_PLANNED ? NO_HANDLER : ((struct actor_timer *)item)->handler;
        envelope->token = timers_id(&shard->timers, item, index).bits;
        struct actor *owner = actor_at(shard, ((struct actor_timer *)item)->owner);
        mailbox_put(shard, owner, envelope);
        shard->timers_waiting += !(owner->flags & ACTOR_HELD);
        /* Its memory is cold. The pages of many firings are looked up together here, and the rest
         * is fetched just before its turn. */
        __builtin_prefetch(owner->state);
        if (item->role == ROLE_PREFETCHING)
            __builtin_prefetch(((struct actor_timer *)item)->prefetch.data);
    }
}

static void record_lateness(struct shard *shard, const struct timer *item) {
    const wheel *clock = &shard->timers.wheel;
    uint64_t tick = divide((uint64_t)item->due - 1, clock->by_tick) + 1;
    uint64_t tick_at = tick * (uint64_t)clock->tick;
    histogram_record(&shard->timer_lateness, MAX((uint64_t)clock->now, tick_at) - tick_at);
}

/* Counts a firing that its handler is about to get, and ends the timer if it is the last. */
static void conclude(struct shard *shard, struct actor_timer *own, timer_firing firing,
                     tyd_msg *msg) {
    counter_add(&shard->metrics.timers_fired, 1);
    counter_add(&shard->metrics.timers_missed, firing.missed);
    counter_add(&shard->labels.items[own->label].fired, 1);
    msg->missed = firing.missed;
    msg->step = (uint16_t)firing.step;
    if (firing.is_last) actor_timer_end(shard, own, handle_index(msg->timer.bits));
}

/* Whether the outcome of the step's work is now in `msg`. If not, another envelope will follow. */
static bool take_work(struct shard *shard, struct actor_timer *own,
                      const struct timer_action *action, struct envelope *envelope, tyd_msg *msg) {
    tyd_job *job = own->planned.job;
    if (!job) {
        record_lateness(shard, &own->base);
        uint64_t actor = actor_at(shard, own->owner)->id;
        own->planned.job =
            job_start_for_timer(shard, &shard->catalog->works[action->work - 1],
                                tyd_bytes_of(action->body, action->size), actor, msg->timer.bits);
        msg->status = TYD_NO_MEMORY;
        return !own->planned.job;
    }
    if (job->stage != JOB_DONE) return false;
    own->planned.job = NULL;
    job_conclude(shard, job, envelope);
    msg->status = envelope->status;
    msg->body = envelope_body(envelope);
    outcome_check_size(&shard->handlers[action->handler], msg);
    return true;
}

static NOINLINE uint16_t take_planned(struct shard *shard, struct actor_timer *own,
                                      struct envelope *envelope, tyd_msg *msg,
                                      char body[TYD_TIMER_BODY_MAX]) {
    uint32_t index = handle_index(msg->timer.bits);
    timer_plan *plan = own->base.plan;
    const struct timer_action *action = timer_plan_action(plan, plan->step);
    uint16_t handler = action->handler;
    if (!action->work) {
        record_lateness(shard, &own->base);
        msg->body = tyd_bytes_of(memcpy(body, action->body, sizeof action->body), action->size);
    } else if (!take_work(shard, own, action, envelope, msg)) {
        return NO_HANDLER;
    }

    timer_firing firing = calendar_timer_of(own)
                              ? calendar_timer_settle(shard, calendar_timer_of(own))
                              : timers_settle(&shard->timers, &own->base, index);
    if (action->work && plan->step != firing.step) {
        timers_rearm(&shard->timers, &own->base, index, timer_step_delay(&plan->steps[plan->step]));
    }
    conclude(shard, own, firing, msg);
    return handler;
}

uint16_t actor_timer_handler(const struct shard *shard, const struct envelope *envelope) {
    const struct actor_timer *own = actor_timer_find(shard, (tyd_timer){envelope->token});
    if (!own || (envelope->kind == KIND_TIMER && own->base.state != TIMER_DUE)) return NO_HANDLER;
    if (own->base.role != ROLE_PLANNED) return own->handler;
    const struct timer_action *action = timer_plan_action(own->base.plan, own->base.plan->step);
    return action->handler;
}

uint16_t actor_timer_take(struct shard *shard, struct envelope *envelope, tyd_msg *msg,
                          char body[TYD_TIMER_BODY_MAX]) {
    shard->timers_waiting -= shard->timers_waiting > 0;
    tyd_timer id = {envelope->token};
    struct actor_timer *own = actor_timer_find(shard, id);
    if (!own || own->base.state != TIMER_DUE) return NO_HANDLER;
    if (timer_is_internal(own)) {
        counter_add(&shard->metrics.request_timeouts, 1);
        msg->status = TYD_TIMEOUT;
        return request_conclude(shard, id, msg);
    }
    msg->timer = id;
    if (own->base.role == ROLE_PLANNED) return take_planned(shard, own, envelope, msg, body);

    uint16_t handler = own->handler;
    msg->body = tyd_bytes_of(memcpy(body, own->body, sizeof own->body),
                             own->base.role == ROLE_PREFETCHING ? sizeof(void *) : own->base.role);
    record_lateness(shard, &own->base);
    conclude(shard, own, timers_settle(&shard->timers, &own->base, handle_index(id.bits)), msg);
    return handler;
}

/* Fires actors' timers. */
#include "timer/firing.h"

#include "job/jobs.h"
#include "scheduler/mailbox.h"
#include "timer/actor_timers.h"
#include "timer/calendar_timers.h"

/* A step's firings, less those that still wait for their turn. Under overload timers then queue in
 * the wheel, where they hold up no I/O, and what is fetched for a firing stays in the cache. */
enum { FIRINGS_MIN = 32, FIRINGS_MAX = 256, VISITS_PER_STEP = 4096 };

static ALWAYS_INLINE bool is_for_mailbox(struct shard *shard, struct actor_timer *own,
                                         uint32_t index, deadline_fn *on_deadline) {
    if (UNLIKELY(timer_is_internal(own))) return on_deadline(shard, own, index);
    return LIKELY(shard->phase < PHASE_SETTLE_ACTORS) ||
           shard->phase < phase_that_settles(actor_at(shard, own->owner)->type);
}

void actor_timers_fire(struct shard *shard, deadline_fn *on_deadline) {
    if (!list_is_empty(&shard->timers->on_calendar)) calendar_timers_follow_clock(shard);
    size_t visits = VISITS_PER_STEP;
    if (!shard->is_behind) shard->timers->waiting = 0;
    uint32_t budget = FIRINGS_MAX - MIN(shard->timers->waiting, FIRINGS_MAX - FIRINGS_MIN);
    /* The envelope comes first: without one, the timer must stay in the wheel. */
    for (struct envelope *envelope; budget-- > 0 && (envelope = pool_take(&shard->envelopes));) {
        uint32_t index;
        struct timer *item = timers_pop(&shard->timers->all, &index, &visits);
        if (UNLIKELY(!item ||
                     !is_for_mailbox(shard, (struct actor_timer *)item, index, on_deadline))) {
            pool_give(&shard->envelopes, envelope);
            if (!item) return;
            continue;
        }
        envelope->kind = KIND_TIMER;
        envelope->size = 0;
        envelope->handler =
            item->role == ROLE_PLANNED ? NO_HANDLER : ((struct actor_timer *)item)->handler;
        envelope->token = timers_id(&shard->timers->all, item, index).bits;
        struct actor *owner = actor_at(shard, ((struct actor_timer *)item)->owner);
        mailbox_put(shard, owner, envelope);
        shard->timers->waiting += !(owner->flags & ACTOR_HELD);
        /* Its memory is cold. The pages of many firings are looked up together here, and the rest
         * is fetched just before its turn. */
        __builtin_prefetch(owner->state);
        if (item->role == ROLE_PREFETCHING)
            __builtin_prefetch(((struct actor_timer *)item)->prefetch.data);
    }
}

static void record_lateness(struct shard *shard, const struct timer *item) {
    const wheel *clock = &shard->timers->all.wheel;
    uint64_t tick = divide((uint64_t)item->due - 1, clock->by_tick) + 1;
    uint64_t tick_at = tick * (uint64_t)clock->tick;
    histogram_record(&shard->timers->lateness, MAX((uint64_t)clock->now, tick_at) - tick_at);
}

/* Counts a firing that its handler is about to get, and ends the timer if it is the last. */
static void conclude(struct shard *shard, struct actor_timer *own, timer_firing firing,
                     tyd_msg *msg) {
    counter_add(&shard->metrics.timers_fired, 1);
    counter_add(&shard->metrics.timers_missed, firing.missed);
    counter_add(&shard->timers->labels.items[own->label].fired, 1);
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
        own->planned.job = job_queue_for(shard,
                                         job_with(shard, &shard->catalog->works[action->work - 1],
                                                  tyd_bytes_of(action->body, action->size)),
                                         KIND_TIMER, actor, msg->timer.bits);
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
                              : timers_settle(&shard->timers->all, &own->base, index);
    if (action->work && plan->step != firing.step)
        timers_rearm(&shard->timers->all, &own->base, index,
                     timer_step_delay(&plan->steps[plan->step]));
    conclude(shard, own, firing, msg);
    return handler;
}

struct actor_timer *actor_timer_due(struct shard *shard, const struct envelope *envelope) {
    shard->timers->waiting -= shard->timers->waiting > 0;
    struct actor_timer *own = actor_timer_find(shard, (tyd_timer){envelope->token});
    return own && own->base.state == TIMER_DUE ? own : NULL;
}

uint16_t actor_timer_take(struct shard *shard, struct actor_timer *own, struct envelope *envelope,
                          tyd_msg *msg, char body[TYD_TIMER_BODY_MAX]) {
    tyd_timer id = {envelope->token};
    msg->timer = id;
    if (own->base.role == ROLE_PLANNED) return take_planned(shard, own, envelope, msg, body);

    uint16_t handler = own->handler;
    msg->body = tyd_bytes_of(memcpy(body, own->body, sizeof own->body),
                             own->base.role == ROLE_PREFETCHING ? sizeof(void *) : own->base.role);
    record_lateness(shard, &own->base);
    conclude(shard, own, timers_settle(&shard->timers->all, &own->base, handle_index(id.bits)),
             msg);
    return handler;
}

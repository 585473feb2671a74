/* Shares out a core's time, and keeps its slow steps. */
#include "scheduler/profile.h"

#include "base/pages.h"

/* A short delay is as likely to be an interrupt, so it is worth only a short look. */
enum { CALLS_AFTER_DELAY = 16, CALLS_AFTER_STALL = 2000 };
#define STALL TYD_MS(1)
#define TIMES_SIZE ((HANDLERS_MAX + 1) * sizeof(struct handler_time))

void profile_init(struct profile *self, struct shard *shard) {
    self->actors.item_size = sizeof(struct actor_time);
    shard->profile = self;
}

bool profile_take_catalog(struct shard *shard) {
    return (shard->profile->handlers = pages_reserve(TIMES_SIZE)) != NULL;
}

void profile_free(struct shard *shard) {
    if (shard->profile->handlers) munmap(shard->profile->handlers, TIMES_SIZE);
    slab_free(&shard->profile->actors);
}

static struct handler_time *time_of(const struct shard *shard, const struct handler *handler) {
    return &shard->profile->handlers[handler - shard->handlers];
}

void profile_forget(struct shard *shard, struct handler *handler) {
    counter_set(&handler->calls, 0);
    counter_set(&time_of(shard, handler)->errors, 0);
    counter_set(&time_of(shard, handler)->time, 0);
    for (size_t i = 0; i < SLOW_STEPS_KEPT; i++) {
        struct step_record *step = &shard->profile->slow_steps[i];
        for (size_t at = step->culprit_count; at-- > 0;) {
            if (step->culprits[at].handler == handler)
                step->culprits[at] = step->culprits[--step->culprit_count];
        }
    }
}

static void charge(struct shard *shard, activity_entry entry, tyd_duration time) {
    counter_add(&time_of(shard, entry.handler)->time, (uint64_t)time);
    slab *actors = &shard->profile->actors;
    uint32_t index = id_index(entry.actor);
    if (UNLIKELY(index >= actors->capacity) && !slab_reach(actors, index)) return;
    struct actor_time *own = slab_at(actors, index);
    *own = (struct actor_time){entry.actor, (own->actor == entry.actor ? own->time : 0) + time};
}

static void accuse(struct step_record *step, activity_entry entry, tyd_duration time,
                   bool is_exact) {
    struct culprit *least = step->culprits;
    for (struct culprit *each = step->culprits; each < step->culprits + step->culprit_count;
         each++) {
        if (each->time < least->time) least = each;
        if (each->handler != entry.handler || each->is_exact != is_exact) continue;
        each->time += time;
        if (each->actor != entry.actor) each->actor = 0;
        return;
    }
    if (step->culprit_count < CULPRITS_MAX)
        least = &step->culprits[step->culprit_count++];
    else if (least->time >= time)
        return;
    *least = (struct culprit){entry.handler, entry.actor, time, is_exact};
}

static NOINLINE void account_for_slow_stride(struct shard *shard, unsigned count,
                                             tyd_duration time) {
    bool is_exact = true;
    for (unsigned age = 1; age < count; age++)
        is_exact &= activity_recall(&shard->activity, age).handler ==
                    activity_recall(&shard->activity, 0).handler;
    for (unsigned age = 0; age < count; age++) {
        activity_entry entry = activity_recall(&shard->activity, age);
        struct handler_time *own = time_of(shard, entry.handler);
        own->suspect_calls =
            MAX(own->suspect_calls, time >= STALL ? CALLS_AFTER_STALL : CALLS_AFTER_DELAY);
        shard->handlers[entry.handler - shard->handlers].is_slow = true;
        charge(shard, entry, time / count);
        accuse(&shard->profile->step, entry, time / count, is_exact);
    }
}

NOINLINE tyd_duration profile_mark(struct shard *shard) {
    struct profile *self = shard->profile;
    uint64_t count = counter_get(&shard->activity.count) - self->marked_activity;
    if (count == 0) return 0; /* the time goes to whatever runs next */
    shard_read_clock(shard);
    tyd_duration time = shard_now(shard) - self->marked_at;
    self->marked_at += time;
    self->marked_activity += count;
    if (UNLIKELY(time > SLOW_STRIDE)) {
        account_for_slow_stride(shard, (unsigned)MIN(count, ACTIVITY_RECORDS), time);
        return time;
    }
    activity_entry last = activity_recall(&shard->activity, 0);
    charge(shard, last, time);
    struct handler_time *own = time_of(shard, last.handler);
    if (own->suspect_calls > 0 && --own->suspect_calls == 0)
        shard->handlers[last.handler - shard->handlers].is_slow = false;
    return time;
}

void profile_begin_step(struct shard *shard) {
    struct step_record *step = &shard->profile->step;
    shard_read_clock(shard);
    shard->profile->step_began = shard_now(shard);
    step->input = step->handlers = 0;
    step->culprit_count = 0;
}

void profile_begin_handlers(struct shard *shard) {
    struct profile *self = shard->profile;
    shard_read_clock(shard);
    self->marked_at = shard_now(shard);
    self->marked_activity = counter_get(&shard->activity.count);
    self->step.input = self->marked_at - self->step_began;
}

void profile_end_handlers(struct shard *shard) {
    struct profile *self = shard->profile;
    profile_mark(shard);
    self->step.handlers = self->marked_at - self->step_began - self->step.input;
}

void profile_end_step(struct shard *shard) {
    struct profile *self = shard->profile;
    shard_read_clock(shard);
    tyd_duration time = shard_now(shard) - self->step_began;
    histogram_record(&self->step_time, (uint64_t)time);
    if (LIKELY(time <= shard_limits(shard)->slow_step)) return;

    if (self->step.input + self->step.handlers == 0) self->step.input = time;
    self->step.output = time - self->step.input - self->step.handlers;
    self->step.ended = shard->reactor->ops->wall_now(shard->reactor);
    self->slow_steps[counter_get(&shard->metrics.limit_slow_step) % SLOW_STEPS_KEPT] = self->step;
    counter_add(&shard->metrics.limit_slow_step, 1);
}

/* Where a core's time goes. A reading of the clock costs more than a message, so it is read after a
 * stride of messages, whose time goes to the last of them. That is a fair sample while strides are
 * short. One that is not makes suspects of its handlers, and a suspect's calls are timed one by
 * one. */
#pragma once

#include "base/histogram.h"
#include "base/slab.h"
#include "scheduler/shard.h"

enum { CULPRITS_MAX = 8, SLOW_STEPS_KEPT = 16 };

#define SLOW_STRIDE TYD_US(50)

/* Any thread may read the counters. */
struct handler_time {
    counter errors;
    counter time;
    uint32_t suspect_calls; /* left */
};

/* At an actor's index. It is that actor's only if the id matches. */
struct actor_time {
    uint64_t actor;
    tyd_duration time;
};

struct culprit {
    const struct handler *handler;
    uint64_t actor; /* 0 if it ran for several */
    tyd_duration time;
    bool is_exact;
};

struct step_record {
    tyd_wall_time ended;
    tyd_duration input;
    tyd_duration handlers;
    tyd_duration output;
    size_t culprit_count;
    struct culprit culprits[CULPRITS_MAX];
};

struct profile {
    tyd_time marked_at;
    uint64_t marked_activity;
    struct handler_time *handlers; /* beside the shard's */
    slab actors;
    tyd_time step_began;
    struct step_record step;
    struct step_record slow_steps[SLOW_STEPS_KEPT]; /* a ring, counted by `limit_slow_step` */
    histogram step_time;
};

void profile_init(struct profile *self, struct shard *shard);
bool profile_take_catalog(struct shard *shard);
void profile_free(struct shard *shard);

/* As a retired handler's entry passes to another. */
void profile_forget(struct shard *shard, struct handler *handler);

/* Each reads the clock. Handlers run between the second and the fourth, and not in every step. */
void profile_begin_step(struct shard *shard);
void profile_begin_handlers(struct shard *shard);
tyd_duration profile_mark(struct shard *shard); /* books and returns the time since the last */
void profile_end_handlers(struct shard *shard);
void profile_end_step(struct shard *shard);

static inline tyd_duration profile_actor_time(const struct profile *self, uint32_t index,
                                              uint64_t actor) {
    const struct actor_time *entry =
        index < self->actors.capacity ? slab_at(&self->actors, index) : NULL;
    return entry && entry->actor == actor ? entry->time : 0;
}

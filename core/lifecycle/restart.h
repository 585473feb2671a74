/* An actor's failure, and its restart. It keeps its slot, and so its id, name, mailbox and
 * watchers. */
#pragma once

#include "scheduler/shard.h"

struct restart_state {
    uint32_t restarts; /* in a row */
    tyd_time started_at;
    uint64_t spawner; /* until a start has succeeded */
    state_layout layout;
    size_t state_size;
    size_t argument_size;
    char state[]; /* as it was spawned with, and then the argument */
};

/* For a new actor of a type that restarts. False if memory runs out. */
bool restart_prepare(struct shard *shard, struct actor *slot, tyd_bytes state, state_layout layout,
                     tyd_bytes argument, uint64_t spawner);

/* Marks the running actor as failing, or as stopping if it has no restart left. */
void restart_fail(struct shard *shard, struct actor *actor, tyd_status status);

/* Holds a failing actor that has let go of everything, and has fresh state, until it is time to
 * start again. False if it must stop instead. */
bool restart_schedule(struct shard *shard, struct actor *actor);

/* Ends that hold, if the actor is still in it. */
void restart_wake(struct shard *shard, struct actor *actor);

/* For an actor that has started: its spawner need not hear of a later failure. */
void restart_note_success(struct shard *shard, struct actor *actor);

bool restarts_are_idle(const struct shard *shard);
void restarts_validate(const struct shard *shard);

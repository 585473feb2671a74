/* A fiber is a stack that an actor borrows for one message, so that its handler can wait.
 *
 * Handlers that hold stacks may be waiting for others that need one, so part of the pool is kept
 * back. Each tier reaches half of what the tier below leaves, and the last reaches all. A message
 * is of tier 0, a stop hook of tier 1, and a call is one above its caller. */
#pragma once

#include <tickyard/await.h>

#include "base/coroutine.h"
#include "scheduler/actor.h"
#include "scheduler/context.h"
#include "scheduler/holdings.h"

enum { TIERS = 8, STOP_HOOK_TIER = 1 };

typedef enum {
    WAIT_NONE,
    WAIT_FOR_ACTOR,
    WAIT_FOR_JOB,
    WAIT_FOR_SAVE,
    WAIT_FOR_TIME,
    WAIT_FOR_ALL
} wait_kind;

struct fiber {
    coroutine coroutine;
    struct tyd_ctx ctx;
    struct fiber *next_made;
    list link;                 /* among the free, or those whose deadline is not in the wheel yet */
    struct envelope *envelope; /* that it is handling */
    uint8_t tier;
    bool runs_stop_hooks;
    bool was_cancelled; /* it has been told to unwind */
    bool is_finished;

    struct {
        wait_kind kind;
        tyd_status outcome; /* once it is over; until then, what its deadline would give */
        uint64_t token;
        tyd_time deadline;
        tyd_timer alarm; /* none until the step ends */
        uint64_t target; /* the actor that it has sent something to */
        envelope_kind sent;
        bool is_blocked; /* it can't end until that actor runs */
        tyd_job *job;
        tyd_bytes reply;
        uint64_t drain; /* its number at the desk */
    } wait;
    uint64_t unborn_heir; /* while it waits for that to start */
    uint32_t wait_count;
    struct holdings holdings;
};

struct fibers {
    list free;
    list unarmed;
    list readers; /* of shared data */
    list starved[TIERS];
    struct fiber *last_made;
    struct fiber *running; /* or NULL */
    uint64_t made;
    uint64_t most;
    uint64_t last_token;
    uint64_t drainers; /* that wait for the whole runtime */
    tyd_time horizon;  /* in shutdown, no sleep but a stop hook's goes past this */
};

void fibers_init(struct shard *shard);
void fibers_free(struct shard *shard);

/* Gives the running actor a fiber, or holds it until there is one. With no memory, does neither. */
void fiber_borrow(struct shard *shard, struct actor *actor, unsigned tier);

/* Takes back a fiber that has finished. */
void fiber_return(struct shard *shard, struct actor *actor);

/* Lets an actor that is held for want of a stack into a higher tier. Any other is left alone. */
void fiber_promote(struct shard *shard, struct actor *actor, unsigned tier);

/* Takes an actor out of its queue for a stack. False if it was in none. */
bool fiber_leave_queue(struct shard *shard, struct actor *actor);

/* Lets a thread outside the runtime post to an actor, call one, and wait for a drain. */
#include "lifecycle/heirs.h"
#include "request/drains.h"
#include "runtime/runtime.h"
#include "scheduler/arrivals.h"

/* How often a thread that waits looks whether the runtime has stopped. */
#define STOP_CHECK TYD_MS(100)

/* NULL if no core could have the actor. Another node's is reached by way of the first. */
static struct shard *home_of(const tyd_runtime *runtime, tyd_actor actor) {
    const struct runtime_shared *shared = &runtime->shared;
    if (id_is_far(shared, actor.bits)) return shared->shards[0];
    return actor.bits && id_is_near(shared, actor.bits) ? shared->shards[id_core(actor.bits)]
                                                        : NULL;
}

static bool is_running(const tyd_runtime *runtime) {
    return atomic_load(&runtime->phase) == PHASE_RUNNING;
}

static tyd_status post(tyd_runtime *runtime, struct shard *shard, struct envelope envelope,
                       tyd_bytes body) {
    if (!is_running(runtime)) return TYD_STOPPED;

    /* Shutdown waits for a post that passes the second check, so that none is lost. */
    atomic_fetch_add(&shard->posting, 1);
    tyd_status status = is_running(runtime) ? posts_add(shard, envelope, body) : TYD_STOPPED;
    atomic_fetch_sub(&shard->posting, 1);
    if (!is_running(runtime)) sem_post(&runtime->news);
    return status;
}

tyd_status tyd_post(tyd_runtime *runtime, tyd_actor to, uint16_t opcode, tyd_bytes body) {
    if (!runtime || !body_is_valid(body)) return TYD_INVALID;
    struct shard *shard = home_of(runtime, to);
    if (!shard) return TYD_NOT_FOUND;
    return post(runtime, shard,
                (struct envelope){.kind = KIND_POST, .to = to.bits, .opcode = opcode}, body);
}

static tyd_status may_wait(const tyd_runtime *runtime, tyd_duration timeout) {
    if (timeout < 0) return TYD_INVALID;
    if (thread_role.shard || thread_role.job) return TYD_CANNOT_AWAIT;
    return is_running(runtime) ? TYD_OK : TYD_STOPPED;
}

/* The query may be NULL. Whatever this returns, end it with end_wait. */
static tyd_status begin_wait(struct shard *shard, struct core_query *query) {
    if (!query) return TYD_NO_MEMORY;
    query->is_wait = true;
    return core_query_submit(shard, query) ? TYD_OK : TYD_LIMIT;
}

static tyd_time deadline_of(const tyd_runtime *runtime, tyd_duration timeout) {
    return time_after(runtime->driver->now(runtime),
                      timeout ? timeout : runtime->shared.limits.request_timeout);
}

static tyd_status wait_for(tyd_runtime *runtime, struct core_query *query, tyd_time deadline) {
    const struct driver *driver = runtime->driver;
    for (bool has_time = true; !atomic_load(&query->is_done);) {
        if (atomic_load(&runtime->phase) == PHASE_DONE) return TYD_STOPPED;
        if (!has_time) return TYD_TIMEOUT;
        tyd_time until =
            driver->has_threads ? MIN(deadline, clock_monotonic() + STOP_CHECK) : deadline;
        has_time = driver->await(runtime, &query->done, until) || until < deadline;
    }
    return TYD_OK;
}

/* A core drops a query that is given up only when it takes a step. */
static void end_wait(struct shard *shard, struct core_query *query) {
    bool is_given_up = query && !atomic_load(&query->is_done);
    core_query_release(query);
    if (is_given_up) shard_wake(shard);
}

static tyd_status take_reply(const struct envelope *answer, tyd_bytes *reply) {
    tyd_bytes body = envelope_body(answer);
    if (!reply || body.size == 0) return answer->status;
    void *copy = malloc(body.size);
    if (!copy) return TYD_NO_MEMORY;
    *reply = (tyd_bytes){memcpy(copy, body.data, body.size), body.size};
    return answer->status;
}

tyd_status tyd_runtime_call(tyd_runtime *runtime, tyd_actor to, uint16_t opcode, tyd_bytes body,
                            tyd_duration timeout, tyd_bytes *reply) {
    if (reply) *reply = TYD_NO_BODY;
    if (!runtime || !body_is_valid(body)) return TYD_INVALID;
    struct shard *shard = home_of(runtime, to);
    if (!shard) return TYD_NOT_FOUND;
    TYD_TRY(may_wait(runtime, timeout));
    TYD_TRY(posts_check_room(shard)); /* a wait that is given up keeps its place for a step */
    struct core_query *query = core_query_new(NULL, TYD_NO_BODY, 0);
    tyd_status status = begin_wait(shard, query);
    if (status == TYD_OK) {
        struct envelope ask = {.kind = KIND_POSTED_ASK,
                               .to = to.bits,
                               .from = core_id(shard, shard->core),
                               .token = query->number,
                               .opcode = opcode,
                               .is_patient = true};
        status = post(runtime, shard, ask, body);
    }
    if (status == TYD_OK) status = wait_for(runtime, query, deadline_of(runtime, timeout));
    if (status == TYD_OK) status = take_reply(&query->reply, reply);
    end_wait(shard, query);
    return status;
}

void tyd_runtime_release(tyd_bytes reply) {
    free((void *)(uintptr_t)reply.data);
}

typedef struct {
    uint64_t actor; /* or 0 for all. It becomes the heir of one that has handed over */
    uint32_t via;   /* the core that has forwarded its mail, or else its own */
    uint64_t mark;  /* how much had come that way before the drain; for all, its number */
    tyd_status status;
} drain;

static bool drain_is_over(struct shard *shard, void *data) {
    drain *self = data;
    if (!self->actor) return atomic_load(&shard->requests->drains->settled_outside) >= self->mark;
    bool is_posted_here = self->via == shard->core;
    if ((is_posted_here ? counter_get(&shard->posts.taken) : shard->rings.links[self->via].read) <
        self->mark)
        return false;
    self->status = drain_status(shard, self->actor);
    uint64_t heir = self->status == TYD_NOT_FOUND ? heirs_next(shard, self->actor) : 0;
    if (id_is_far(shard->shared, heir)) return true;
    if (!heir || heir == self->actor) return !heir && self->status != TYD_FULL;
    *self = (drain){heir, shard->core, shard->rings.links[id_core(heir)].sent, TYD_FULL};
    return true;
}

static tyd_status wait_for_drain(tyd_runtime *runtime, struct shard *shard, uint64_t actor,
                                 tyd_duration timeout) {
    TYD_TRY(may_wait(runtime, timeout));
    tyd_time deadline = deadline_of(runtime, timeout);
    drain asked = {actor, shard->core,
                   .mark = actor ? atomic_load(&shard->posts.claimed) : drains_ask_all(shard)};
    for (;; shard = home_of(runtime, (tyd_actor){asked.actor})) {
        struct core_query *query = core_query_new(drain_is_over, TYD_BODY(asked), sizeof asked);
        tyd_status status = begin_wait(shard, query);
        if (status == TYD_OK) status = wait_for(runtime, query, deadline);
        if (status == TYD_OK) status = (asked = *(const drain *)(void *)query->data).status;
        end_wait(shard, query);
        if (status != TYD_FULL) return status;
    }
}

tyd_status tyd_runtime_drain(tyd_runtime *runtime, tyd_actor actor, tyd_duration timeout) {
    if (!runtime) return TYD_INVALID;
    struct shard *shard = home_of(runtime, actor);
    if (id_is_far(&runtime->shared, actor.bits)) return TYD_UNSUPPORTED;
    return shard ? wait_for_drain(runtime, shard, actor.bits, timeout) : TYD_NOT_FOUND;
}

tyd_status tyd_runtime_drain_all(tyd_runtime *runtime, tyd_duration timeout) {
    return runtime ? wait_for_drain(runtime, runtime->shared.shards[0], 0, timeout) : TYD_INVALID;
}

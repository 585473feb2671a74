/* Ends requests and waits at their deadlines, unless the true outcome may be near. */
#include "request/deadlines.h"

#include "job/jobs.h"
#include "request/requests.h"
#include "request/waits.h"

#define SHORTEST_STALL TYD_MS(10)

/* A core that is always behind must still end its requests. */
enum { REPRIEVES_MAX = 4 };

/* While this core stood still, so perhaps did whoever is to answer. They get that time back. */
static bool reprieve(struct shard *shard, struct actor_timer *own, uint32_t index) {
    const tyd_limits *limits = shard_limits(shard);
    tyd_time now = shard_now(shard);
    tyd_duration lateness = now - own->base.due - limits->tick;
    if (lateness >= SHORTEST_STALL && own->base.due > shard->requests->stall.ended_at) {
        shard->requests->stall.ended_at = now;
        shard->requests->stall.made_up_at = now + MIN(lateness, limits->request_timeout);
    }
    if (own->base.due > shard->requests->stall.ended_at ||
        now >= shard->requests->stall.made_up_at || own->reprieves == REPRIEVES_MAX)
        return false;
    own->reprieves++;
    timers_rearm(&shard->timers->all, &own->base, index, shard->requests->stall.made_up_at - now);
    return true;
}

bool deadline_pass(struct shard *shard, struct actor_timer *own, uint32_t index) {
    if (own->base.role == ROLE_ALARM) {
        struct fiber *fiber = waiting_fiber(shard, actor_at(shard, own->owner));
        if (fiber->wait.kind == WAIT_FOR_TIME || !reprieve(shard, own, index))
            wait_expire(shard, fiber);
        return false;
    }
    if (reprieve(shard, own, index)) return false;
    if (own->base.role != ROLE_JOB_DEADLINE || !own->request.job->work->is_write) return true;
    if (!job_may_time_out(own->request.job)) {
        timers_rearm(&shard->timers->all, &own->base, index, TYD_FOREVER);
        return false;
    }
    job_abandon(shard, own->request.job);
    request_forget_job(own);
    return true;
}

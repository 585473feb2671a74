/* Names what has held up a shutdown. */
#include "diagnostics/shutdown_report.h"

#include <inttypes.h>
#include <stdio.h>

#include "job/jobs.h"
#include "scheduler/fiber.h"

enum { NAMED_MAX = 10 };

static void describe_wait(const struct fiber *fiber, char *text, size_t size) {
    switch (fiber->wait.kind) {
    case WAIT_FOR_MEMBER:
    case WAIT_FOR_ACTOR: snprintf(text, size, "actor %" PRIu64, fiber->wait.target); break;
    case WAIT_FOR_JOB:
        snprintf(text, size, fiber->wait.job->work->pool == POOL_STORE ? "%s" : "the work \"%s\"",
                 fiber->wait.job->work->name);
        break;
    case WAIT_FOR_SAVE: snprintf(text, size, "a save"); break;
    default: snprintf(text, size, "%s", fiber->wait.kind == WAIT_FOR_TIME ? "a sleep" : "a drain");
    }
}

static void report_actor(struct shard *shard, const struct actor *actor) {
    const struct fiber *fiber = waiting_fiber(shard, actor);
    if (fiber) {
        char code[ACTIVITY_TEXT_SIZE], wait[ACTIVITY_TEXT_SIZE];
        describe_wait(fiber, wait, sizeof wait);
        shard_log(shard, TYD_LOG_ERROR, NULL, "straggler: %s, awaits %s",
                  activity_describe((activity_entry){actor->id, fiber->ctx.handler}, code), wait);
        return;
    }
    shard_log(shard, TYD_LOG_ERROR, NULL,
              "straggler: %s %" PRIu64 ", in module \"%s\", has %u messages left%s",
              actor->type->def.name, actor->id, actor->type->module->name, actor->depth,
              actor->flags & ACTOR_STOPPING ? ", and has yet to stop" : "");
}

void shutdown_report(struct shard *shard) {
    uint64_t count = 0;
    FOR_EACH_ACTOR (actor, &shard->actors) {
        if (actor->flags & ACTOR_SCHEDULED && count++ < NAMED_MAX) report_actor(shard, actor);
    }
    LIST_FOR_EACH (job, &shard->jobs->begun, const tyd_job, link) {
        if (job->stage != JOB_AT_POOL || job->work->pool == POOL_STORE || count++ >= NAMED_MAX)
            continue;
        shard_log(shard, TYD_LOG_ERROR, NULL, "straggler: the work \"%s\" of module \"%s\"",
                  job->work->name, job->work->module->name);
    }
    if (count > NAMED_MAX)
        shard_log(shard, TYD_LOG_ERROR, NULL, "%" PRIu64 " more stragglers", count - NAMED_MAX);
}

/* What the console can change. */
#include <inttypes.h>
#include <stdio.h>

#include "lifecycle/stop.h"
#include "monitor/rows.h"
#include "net/client/client.h"
#include "timer/actor_timers.h"

static void record(struct runtime_shared *shared, const console_action *done) {
    logger_print(&shared->log, logger_write_always, TYD_LOG_WARNING, LOG_NO_CORE,
                 "console, from %s: %s", done->peer, done->done);
}

static tyd_status stop_actor(struct shard *shard, console_action *self) {
    struct actor *actor = actor_asked_for(shard, self->id);
    if (!actor) return TYD_NOT_FOUND;
    snprintf(self->done, sizeof self->done, "Stopped %s %" PRIu64 ".", actor->type->def.name,
             self->id);
    actor_stop(shard, actor);
    return TYD_OK;
}

static tyd_status cancel_timer(struct shard *shard, console_action *self) {
    struct actor_timer *timer = actor_timer_find(shard, (tyd_timer){self->id});
    if (!timer || timer_is_internal(timer)) return TYD_NOT_FOUND;
    if (timer_opcode(shard, timer) == OPCODE_DURABLE_ALARM) return TYD_REFUSED;
    const struct actor *owner = actor_at(shard, timer->owner);
    snprintf(self->done, sizeof self->done, "Cancelled timer %" PRIu64 " of %s %" PRIu64 ".",
             self->id, owner->type->def.name, owner->id);
    actor_timer_cancel(shard, timer, handle_index(self->id));
    return TYD_OK;
}

static tyd_status disconnect_client(struct shard *shard, console_action *self) {
    struct client *client = client_find(shard->gateway, self->id);
    if (!client || client->has_ended) return TYD_NOT_FOUND;
    snprintf(self->done, sizeof self->done, "Disconnected client %" PRIu64 ".", self->id);
    client_end(shard->gateway, client, TYD_PARTED_KICKED, TYD_OK);
    return TYD_OK;
}

typedef struct {
    console_action action;
    tyd_status status;
} query_data;

static bool act(struct shard *shard, void *given) {
    static tyd_status (*const by_kind[])(struct shard *, console_action *) = {
        [STOP_ACTOR] = stop_actor,
        [CANCEL_TIMER] = cancel_timer,
        [DISCONNECT_CLIENT] = disconnect_client};
    query_data *self = given;
    self->status = by_kind[self->action.kind](shard, &self->action);
    if (self->status == TYD_OK) record(shard->shared, &self->action);
    return true;
}

tyd_status tyd_monitor_act(tyd_runtime *runtime, console_action *asked) {
    uint32_t core = asked->kind == CANCEL_TIMER
                        ? (uint32_t)(asked->id >> (HANDLE_INDEX_BITS + HANDLE_GENERATION_BITS))
                        : id_core(asked->id);
    answers all;
    tyd_status status =
        query_one(&all, runtime, core, (question){act, TYD_BODY(*asked), sizeof(query_data)});
    if (status == TYD_OK) {
        const query_data *answer = answer_of(&all, core);
        *asked = answer->action;
        status = answer->status;
    }
    answers_free(&all);
    return status;
}

void tyd_monitor_record(tyd_runtime *runtime, const console_action *done) {
    record(&runtime->shared, done);
}

void tyd_monitor_set_log_level(tyd_runtime *runtime, tyd_log_level level) {
    atomic_store(&runtime->shared.log.level, level);
}

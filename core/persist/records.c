/* A record's life. */
#include "persist/records.h"

#include "lifecycle/stop.h"
#include "persist/durable.h"
#include "persist/durable_scan.h"
#include "persist/keys.h"
#include "persist/record_table.h"
#include "persist/saving.h"
#include "persist/snapshot.h"
#include "request/job_requests.h"
#include "scheduler/context.h"
#include "store/batch.h"

enum { CHECKS_PER_STEP = 256 };

void records_init(struct records *self, struct shard *shard) {
    *self = (struct records){shard, .durable_scan.scan_at = TYD_FOREVER};
    registry_init(&self->all, sizeof(struct record), 0);
    list_init(&self->checks);
    list_init(&self->retries);
    list_init(&self->pending_snapshots);
    shard->records = self;
}

void records_free(struct shard *shard) {
    record_table_free(shard->records);
    free(shard->records->scratch.data);
}

static tyd_status fetch(tyd_ctx *ctx, tyd_bytes key, struct record **record) {
    struct shard *shard = ctx->shard;
    metrics *counts = &shard->metrics;
    if (limit_is_hit(&counts->unsaved, shard_limits(shard)->persistent_actors,
                     &counts->limit_persistent_actors))
        return TYD_LIMIT;
    tyd_bytes result = TYD_NO_BODY;
    tyd_job *job = request_to_load(shard, key);
    tyd_status status = job_await(ctx, job, TYD_FOREVER, &result);
    if (status != TYD_OK && status != TYD_NOT_FOUND) return status;
    tyd_entry stored;
    tyd_store_next(&result, &stored);
    *record = record_table_add(shard->records, key, stored.value);
    return *record ? TYD_OK : TYD_NO_MEMORY;
}

static void schedule_check(struct records *self, struct record *record) {
    list_remove(&record->in_checks);
    record->check_at = shard_now(self->shard) + shard_limits(self->shard)->save_interval;
    list_append(&self->checks, &record->in_checks);
}

tyd_status record_load(tyd_ctx *ctx) {
    struct records *self = ctx->shard->records;
    struct actor *actor = ctx->actor;
    context_enter_hook(ctx, &actor->type->parts[0], HOOK_START);
    char room[RECORD_KEY_MAX];
    tyd_bytes key = record_key(actor->type, envelope_body(ctx->start), room);
    struct record *record = record_table_find(self, key);
    bool is_fresh = !record;
    TYD_TRY(record ? TYD_OK : fetch(ctx, key, &record));

    CHECK(!record->actor); /* a key has one live actor */
    record->actor = actor;
    record->active_at = shard_now(ctx->shard);
    actor_extras(ctx->shard, actor)->record = record;
    counter_add(&ctx->shard->metrics.persistent_actors, 1);
    schedule_check(self, record);
    tyd_status status = snapshot_restore(ctx, record);
    if (is_fresh) record->wake = record->wake_stored = durable_earliest(record);
    return status == TYD_OK ? durable_arm(ctx, record) : status;
}

void record_let_go(struct shard *shard, struct actor *actor) {
    struct record *record = actor_extras(shard, actor)->record;
    if (!actor->failure) saving_snapshot(shard->records, record);
    record->actor = NULL;
    record->alarm.bits = 0;
    record->is_owed_snapshot = false;
    actor_extras(shard, actor)->record = NULL;
    counter_subtract(&shard->metrics.persistent_actors, 1);
    durable_forget_all(record);
    list_remove(&record->in_checks);
    list_remove(&record->in_pending);
    record_table_drop_if_done(shard->records, record);
}

/* In a wait its state may be half changed, and in a failure, wrong. */
static void take_pending_snapshot(struct records *self, struct record *record) {
    record->is_owed_snapshot = record->actor->flags & ACTOR_HAS_FIBER;
    if (!record->is_owed_snapshot && !record->actor->failure) saving_snapshot(self, record);
}

/* A busy actor may be in one wait or another at the end of every step. */
void record_settle(struct shard *shard, struct record *record) {
    if (record->is_owed_snapshot) take_pending_snapshot(shard->records, record);
}

/* An actor's `next` is written whenever it is scheduled, so a mark there tells if it has run. */
static void stop_if_idle(struct shard *shard, struct record *record) {
    struct actor *actor = record->actor;
    if (!actor->type->def.idle_stop) return;
    bool is_scheduled = actor->flags & ACTOR_SCHEDULED;
    if (is_scheduled || actor->next != actor ||
        !list_is_empty(&actor_extras(shard, actor)->deferred))
        record->active_at = shard_now(shard);
    if (!is_scheduled) actor->next = actor;
    if (shard_now(shard) - record->active_at >= actor->type->def.idle_stop)
        actor_stop(shard, actor);
}

void records_serve(struct shard *shard) {
    struct records *self = shard->records;
    tyd_time now = shard_now(self->shard);
    struct record *first;
    for (int left = CHECKS_PER_STEP;
         left > 0 && (first = LIST_FIRST(&self->checks, struct record, in_checks)) &&
         first->check_at <= now;
         left--) {
        schedule_check(self, first);
        record_request_snapshot(self, first);
        stop_if_idle(self->shard, first);
    }
    while ((first = LIST_FIRST(&self->pending_snapshots, struct record, in_pending))) {
        list_remove(&first->in_pending);
        take_pending_snapshot(self, first);
    }
    while ((first = LIST_FIRST(&self->retries, struct record, in_retries)) &&
           first->retry_at <= now)
        saving_retry(self, first);
    if (self->durable_scan.scan_at <= now) durable_scan_start(self);
}

tyd_time records_deadline(struct shard *shard) {
    const struct records *self = shard->records;
    const struct record *checked = LIST_FIRST(&self->checks, struct record, in_checks);
    const struct record *retried = LIST_FIRST(&self->retries, struct record, in_retries);
    tyd_time deadline = MIN(self->durable_scan.scan_at, checked ? checked->check_at : TYD_FOREVER);
    return MIN(deadline, retried ? retried->retry_at : TYD_FOREVER);
}

/* Until the last actors stop, timers go on firing, so the saves that they cause never end. */
bool records_are_idle(const struct shard *shard) {
    if (shard->phase == PHASE_RUNNING) return true;
    return shard->records->save_waiters == 0 &&
           (shard->phase != PHASE_STOP_PERSISTENT || counter_get(&shard->metrics.unsaved) == 0);
}

void records_validate(const struct shard *shard) {
    const struct records *self = shard->records;
    uint64_t loaded = 0, unsaved = 0, waiters = 0;
    REGISTRY_FOR_EACH (each, &self->all, const struct record) {
        CHECK(each->actor ? actor_extras(shard, each->actor)->record == each
                          : each->is_dirty || each->is_saving);
        CHECK(!each->is_dirty || each->is_saving || !list_is_empty(&each->in_retries));
        CHECK(each->timer_count == list_length(&each->timers));
        loaded += each->actor != NULL;
        unsaved += each->is_dirty || each->is_saving;
        waiters += envelopes_length(each->save_waiters) + envelopes_length(each->next_save_waiters);
    }
    CHECK(loaded == counter_get(&shard->metrics.persistent_actors));
    CHECK(unsaved == counter_get(&shard->metrics.unsaved));
    CHECK(waiters == self->save_waiters && registry_count(&self->all) == self->by_digest.count);
}

/* A record's life. */
#include "persist/records.h"

#include "base/clock.h"
#include "job/jobs.h"
#include "lifecycle/life.h"
#include "persist/durable.h"
#include "persist/durable_scan.h"
#include "persist/keys.h"
#include "persist/saving.h"
#include "persist/snapshot.h"
#include "persist/store_requests.h"

enum { CHECKS_PER_STEP = 256 };

void records_init(struct records *self, struct shard *shard) {
    *self = (struct records){shard, .durable_scan.scan_at = TYD_FOREVER};
    registry_init(&self->all, sizeof(struct record), 0);
    list_init(&self->checks);
    list_init(&self->retries);
    list_init(&self->pending_snapshots);
    shard->records = self;
}

static void free_record(struct records *self, struct record *record) {
    durable_forget_all(record);
    struct envelope_list *const save_waiters[] = {&record->save_waiters,
                                                  &record->next_save_waiters};
    for (size_t i = 0; i < COUNT_OF(save_waiters); i++) {
        while (save_waiters[i]->first) envelope_free(self->shard, envelopes_take(save_waiters[i]));
    }
    free(record->key.data);
    free(record->snapshot.data);
    free(record->foreign.data);
    registry_remove(&self->all, record, record->index);
}

void records_free(struct records *self) {
    for (uint32_t index = 1; index <= self->all.highest; index++) {
        struct record *record = registry_live(&self->all, index);
        if (record) free_record(self, record);
    }
    registry_free(&self->all);
    map_free(&self->by_digest);
    free(self->scratch.data);
}

static struct record *add_record(struct records *self, tyd_bytes key, tyd_bytes stored) {
    uint32_t index;
    struct record *record = registry_add(&self->all, &index);
    if (!record) return NULL;
    *record =
        (struct record){record->generation, index, .wake = TYD_FOREVER, .wake_stored = TYD_FOREVER};
    list_init(&record->timers);
    list_init(&record->in_checks);
    list_init(&record->in_retries);
    list_init(&record->in_pending);
    key_digest digest = key_digest_of(key);
    if (owned_bytes_set(&record->key, key) && owned_bytes_set(&record->snapshot, stored) &&
        map_put(&self->by_digest, digest.scope, digest.key, index)) {
        return record;
    }
    free_record(self, record);
    return NULL;
}

void records_drop_if_done(struct records *self, struct record *record) {
    if (record->actor || record->is_dirty || record->is_saving) return;
    key_digest digest = key_digest_of(bytes_in(record->key));
    map_remove(&self->by_digest, digest.scope, digest.key);
    durable_scan_expect(self, record->wake_stored);
    free_record(self, record);
}

static tyd_status fetch(tyd_ctx *ctx, tyd_bytes key, struct record **record) {
    struct shard *shard = ctx->shard;
    metrics *counts = &shard->metrics;
    if (limit_is_hit(&counts->unsaved, shard_limits(shard)->persistent_actors,
                     &counts->limit_persistent_actors))
        return TYD_LIMIT;
    tyd_bytes result = TYD_NO_BODY;
    tyd_job *job = request_to_read(shard, TYD_STORE_GET, SPACE_ACTORS, key, TYD_NO_BODY, 1);
    tyd_status status = job_await(ctx, job, TYD_FOREVER, &result);
    if (status != TYD_OK && status != TYD_NOT_FOUND) return status;
    tyd_entry stored;
    tyd_store_next(&result, &stored);
    *record = add_record(shard->records, key, stored.value);
    return *record ? TYD_OK : TYD_NO_MEMORY;
}

static void schedule_check(struct records *self, struct record *record) {
    list_remove(&record->in_checks);
    record->check_at = shard_now(self->shard) + shard_limits(self->shard)->save_interval;
    list_append(&self->checks, &record->in_checks);
}

/* If this fails so does the actor, which then changes nothing as it lets go. */
static tyd_status load(tyd_ctx *ctx) {
    struct records *self = ctx->shard->records;
    struct actor *actor = ctx->actor;
    life_enter_hook(ctx, &actor->type->parts[0], HOOK_START);
    char room[RECORD_KEY_MAX];
    tyd_bytes key = record_key(actor->type, envelope_body(ctx->start), room);
    key_digest digest = key_digest_of(key);
    uint32_t index = map_get(&self->by_digest, digest.scope, digest.key);
    struct record *record = index ? registry_at(&self->all, index) : NULL;
    tyd_status status = record ? TYD_OK : fetch(ctx, key, &record);
    if (status != TYD_OK) return status;

    CHECK(!record->actor); /* a key has one live actor */
    record->actor = actor;
    record->active_at = shard_now(ctx->shard);
    actor_extras(ctx->shard, actor)->record = record;
    counter_add(&ctx->shard->metrics.persistent_actors, 1);
    schedule_check(self, record);
    status = snapshot_restore(ctx, record);
    if (!index) record->wake = record->wake_stored = durable_earliest(record);
    return status == TYD_OK ? durable_arm(ctx, record) : status;
}

static void let_go(struct shard *shard, struct actor *actor) {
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
    records_drop_if_done(shard->records, record);
}

/* In a wait its state may be half changed, and in a failure, wrong. */
static void take_pending_snapshot(struct records *self, struct record *record) {
    record->is_owed_snapshot = record->actor->flags & ACTOR_HAS_FIBER;
    if (!record->is_owed_snapshot && !record->actor->failure) saving_snapshot(self, record);
}

/* A busy actor may be in one wait or another at the end of every step. */
static void settle(struct shard *shard, struct record *record) {
    if (record->is_owed_snapshot) take_pending_snapshot(shard->records, record);
}

const struct persistence records_persistence = {load, settle, durable_retry_stranded, actor_key_of,
                                                let_go};

/* An actor's `next` is written whenever it is scheduled, so a mark left there tells if it has run.
 */
static void stop_if_idle(struct shard *shard, struct record *record) {
    struct actor *actor = record->actor;
    if (!actor->type->def.idle_stop) return;
    bool is_scheduled = actor->flags & ACTOR_SCHEDULED;
    if (is_scheduled || actor->next != actor || !list_is_empty(&actor_extras(shard, actor)->kept))
        record->active_at = shard_now(shard);
    if (!is_scheduled) actor->next = actor;
    if (shard_now(shard) - record->active_at >= actor->type->def.idle_stop) life_stop(shard, actor);
}

void records_serve(struct records *self) {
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

tyd_time records_deadline(const struct records *self) {
    const struct record *checked = LIST_FIRST(&self->checks, struct record, in_checks);
    const struct record *retried = LIST_FIRST(&self->retries, struct record, in_retries);
    tyd_time deadline = MIN(self->durable_scan.scan_at, checked ? checked->check_at : TYD_FOREVER);
    return MIN(deadline, retried ? retried->retry_at : TYD_FOREVER);
}

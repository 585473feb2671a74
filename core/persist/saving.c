/* Saves, retries, and the calls that ask for a save. */
#include "persist/saving.h"

#include "job/jobs.h"
#include "persist/durable.h"
#include "persist/durable_scan.h"
#include "persist/record_table.h"
#include "persist/snapshot.h"
#include "request/requests.h"
#include "request/waits.h"
#include "scheduler/delivery.h"
#include "store/batch.h"

#define RETRY_DELAY TYD_SEC(1)

static void answer_waiters(struct shard *shard, struct envelope_list *save_waiters,
                           tyd_status status) {
    for (struct envelope *each; (each = envelopes_take(save_waiters));) {
        counter_subtract(&shard->metrics.requests, 1);
        shard->records->save_waiters--;
        if (status != TYD_OK) envelope_drop_body(&shard->heap, each);
        each->status = status_on_wire(status);
        dispatch(shard, each);
    }
}

static void fail(struct records *all, struct record *record, tyd_status status) {
    record->is_dirty = true;
    record->retry_at = shard_now(all->shard) + RETRY_DELAY;
    list_append(&all->retries, &record->in_retries);
    answer_waiters(all->shard, &record->save_waiters, status);
}

static void begin_save(struct records *all, struct record *record);

static void on_saved(struct shard *shard, const tyd_job *job) {
    struct record *record = job->owner;
    CHECK(record->is_saving);
    record->is_saving = false;
    if (job->result.status != TYD_OK) {
        fail(shard->records, record, job->result.status);
        return;
    }
    counter_add(&shard->metrics.saves, 1);
    counter_subtract(&shard->metrics.unsaved, !record->is_dirty);
    record->wake_stored = record->wake_saving;
    answer_waiters(shard, &record->save_waiters, TYD_OK);
    begin_save(shard->records, record);
    record_table_drop_if_done(shard->records, record);
}

/* The record and its entry among the wakes change together. */
static tyd_job *job_to_save(struct shard *shard, const struct record *record) {
    tyd_bytes key = bytes_in(record->key);
    change changes[3] = {{SPACE_ACTORS, record->snapshot.size ? TYD_PUT : TYD_DELETE, key,
                          .value = bytes_in(record->snapshot)}};
    size_t count = 1;
    char old_key[WAKE_KEY_MAX], new_key[WAKE_KEY_MAX];
    if (record->wake != record->wake_stored && record->wake_stored != TYD_FOREVER)
        changes[count++] =
            (change){SPACE_WAKES, TYD_DELETE, .key = wake_key(record->wake_stored, key, old_key)};
    if (record->wake != TYD_FOREVER)
        changes[count++] =
            (change){SPACE_WAKES, TYD_PUT, .key = wake_key(record->wake, key, new_key)};
    tyd_writer packed = tyd_writer_of(NULL, 0);
    for (size_t i = 0; i < count; i++) change_pack(&packed, &changes[i]);
    tyd_job *job = request_to_commit(shard, packed.size);
    if (!job) return NULL;
    packed = tyd_writer_of(job->input, job->input_size);
    for (size_t i = 0; i < count; i++) change_pack(&packed, &changes[i]);
    return job;
}

static void begin_save(struct records *all, struct record *record) {
    if (!record->is_dirty || record->is_saving || !list_is_empty(&record->in_retries)) return;
    record->save_waiters = record->next_save_waiters;
    record->next_save_waiters = (struct envelope_list){0};
    tyd_job *job = job_to_save(all->shard, record);
    if (!job) {
        fail(all, record, TYD_NO_MEMORY);
        return;
    }
    record->is_dirty = false;
    record->is_saving = true;
    record->wake_saving = record->wake;
    job->on_return = on_saved;
    job->owner = record;
    job_queue(all->shard, job);
}

void saving_retry(struct records *all, struct record *record) {
    list_remove(&record->in_retries);
    begin_save(all, record);
}

static tyd_status write_in_scratch(struct records *all, const struct record *record,
                                   tyd_bytes *written) {
    for (;;) {
        tyd_writer writer = tyd_writer_of(all->scratch.data, all->scratch.size);
        snapshot_write(record, &writer);
        *written = tyd_written(&writer);
        if (writer.size <= writer.room) return TYD_OK;
        if (writer.size > TYD_VALUE_MAX) return TYD_BAD_SIZE;
        char *grown = realloc(all->scratch.data, writer.size);
        if (!grown) return TYD_NO_MEMORY;
        all->scratch = (owned_bytes){grown, writer.size};
    }
}

static bool is_snapshot_of(const struct record *record, tyd_bytes now) {
    return now.size == record->snapshot.size &&
           (now.size == 0 || memcmp(now.data, record->snapshot.data, now.size) == 0);
}

tyd_status saving_snapshot(struct records *all, struct record *record) {
    tyd_bytes now;
    tyd_status status = write_in_scratch(all, record, &now);
    if (status == TYD_OK && is_snapshot_of(record, now)) return TYD_OK;
    if (status == TYD_OK && !owned_bytes_set(&record->snapshot, now)) status = TYD_NO_MEMORY;
    if (status != TYD_OK) {
        const struct actor_type *type = record->actor->type;
        shard_warn(all->shard, type->module, "can't save %s \"%s\": %s", type->def.name,
                   actor_extras(all->shard, record->actor)->name.text,
                   status == TYD_BAD_SIZE ? "its parts have over 4 MiB in all"
                                          : tyd_status_text(status));
        return status;
    }
    counter_add(&all->shard->metrics.unsaved, !record->is_dirty && !record->is_saving);
    record->is_dirty = true;
    record->wake = durable_earliest(record);
    begin_save(all, record);
    return TYD_OK;
}

static bool has_changed(struct records *all, const struct record *record) {
    if (!record->actor || record->is_restoring || record->actor->failure) return false;
    tyd_bytes now;
    return write_in_scratch(all, record, &now) != TYD_OK || !is_snapshot_of(record, now);
}

uint64_t saving_count_lost(struct records *all) {
    for (tyd_job *job = job_stack_take_all(&all->shard->jobs->returned); job; job = job->next) {
        if (job->on_return == on_saved && job->result.status == TYD_OK)
            ((struct record *)job->owner)->is_saving = false;
    }
    uint64_t count = 0;
    REGISTRY_FOR_EACH (each, &all->all, const struct record)
        count += each->is_dirty || each->is_saving || has_changed(all, each);
    return count;
}

/* Has an answer go once the latest snapshot is on the disk. */
static void add_waiter(struct shard *shard, struct record *record, struct envelope *answer) {
    counter_add(&shard->metrics.requests, 1);
    shard->records->save_waiters++;
    envelopes_append(record->is_dirty ? &record->next_save_waiters : &record->save_waiters, answer);
    if (!record->is_dirty && !record->is_saving)
        answer_waiters(shard, &record->save_waiters, TYD_OK);
}

static tyd_status save_now(tyd_ctx *ctx) {
    struct record *record = record_of(ctx);
    if (!record || record->is_restoring || ctx->actor->failure) return TYD_INVALID;
    return requests_are_full(ctx->shard) ? TYD_LIMIT : saving_snapshot(ctx->shard->records, record);
}

tyd_status tyd_save(tyd_ctx *ctx) {
    TYD_TRY(wait_begin(ctx, WAIT_FOR_SAVE, TYD_FOREVER));
    tyd_status status = save_now(ctx);
    if (status != TYD_OK) {
        wait_end(ctx->shard, ctx->fiber, status);
        return status;
    }
    struct envelope *answer = envelope_new(ctx->shard, KIND_RETURN, ctx->self);
    if (answer) {
        answer->token = ctx->fiber->wait.token;
        add_waiter(ctx->shard, record_of(ctx), answer);
    } else {
        wait_end(ctx->shard, ctx->fiber, TYD_NO_MEMORY);
    }
    return wait_for_outcome(ctx->fiber);
}

tyd_status tyd_save_ask(tyd_ctx *ctx, uint16_t reply_opcode, uint64_t tag) {
    TYD_TRY(save_now(ctx));
    struct envelope *answer = envelope_new(ctx->shard, KIND_REPLY, ctx->self);
    if (!answer) return TYD_NO_MEMORY;
    struct actor_timer *deadline;
    tyd_timer id;
    tyd_status status = request_open(ctx, reply_opcode, TYD_FOREVER, &deadline, &id);
    if (status != TYD_OK) {
        envelope_free(ctx->shard, answer);
        return status;
    }
    deadline->request.asked = 0;
    deadline->request.tag = tag;
    answer->token = id.bits;
    add_waiter(ctx->shard, record_of(ctx), answer);
    return TYD_OK;
}

tyd_status tyd_reply_saved(tyd_ctx *ctx, const tyd_msg *msg, tyd_bytes body) {
    struct envelope *answer = NULL;
    tyd_status status = save_now(ctx);
    if (status == TYD_OK) status = request_make_reply(ctx, msg, body, &answer);
    if (answer) add_waiter(ctx->shard, record_of(ctx), answer);
    return status;
}

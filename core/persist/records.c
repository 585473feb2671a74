/* Makes, loads and frees records. */
#include "persist/records.h"

#include <tickyard/await.h>

#include "base/printable.h"
#include "lifecycle/spawn.h"
#include "lifecycle/state_upgrade.h"
#include "persist/durable.h"
#include "persist/durable_scan.h"
#include "persist/gate.h"
#include "persist/idle.h"
#include "persist/mail_recovery.h"
#include "persist/members.h"
#include "persist/parts.h"
#include "persist/pause.h"
#include "persist/snapshot.h"
#include "persist/transaction.h"
#include "request/job_requests.h"
#include "scheduler/context.h"
#include "store/batch.h"

void records_init(struct records *self, struct shard *shard, struct persistence *shared) {
    *self = (struct records){shard, shared, .stuck_mail_at = TYD_FOREVER,
                             .durable_scan.scan_at = TYD_FOREVER};
    list_init(&self->checks);
    gate_init(&self->gate);
    directory_init(&self->directory);
    shard->records = self;
}

static void free_record(struct record *record) {
    for (size_t i = 0; i < record->message_count; i++) saved_message_free(&record->messages[i]);
    if (record->messages != record->first_messages) free(record->messages);
    list_remove(&record->in_checks);
    list_remove(&record->in_bucket);
    free(record->image.data);
    free(record->timers);
    free(record);
}

void records_free(struct shard *shard) {
    struct records *self = shard->records;
    LIST_FOR_EACH (each, &self->checks, struct record, in_checks) {
        member_free_layers(shard, each);
        free_record(each);
    }
    gate_free(shard);
    envelopes_free(shard, self->stuck_mail);
    directory_free(&self->directory);
    free(self->stranded_mail.data);
    free(self->scratch.data);
}

tyd_status records_revive(struct shard *shard, const struct envelope *envelope) {
    struct key_entry *entry;
    TYD_TRY(directory_claim(shard, envelope, &entry));
    tyd_bytes key;
    const struct actor_type *type = record_key_split(shard->catalog, bytes_in(entry->key), &key);
    if (!type) {
        directory_rest(shard, entry, WAS_NOT_MADE);
        return TYD_NOT_FOUND;
    }
    actor_name name = {0};
    printable_write(key, name.text, sizeof name.text);

    struct record *record = calloc(1, sizeof *record + type->part_count * sizeof *record->messages);
    struct actor *actor;
    tyd_status status =
        record ? actor_revive(shard, type, entry->id, &name, &actor) : TYD_NO_MEMORY;
    if (status != TYD_OK) {
        free(record);
        directory_rest(shard, entry, WAS_NOT_MADE);
        return status;
    }
    actor_extras(shard, actor)->record = record;
    *record = (struct record){actor,
                              entry,
                              .wake = TYD_FOREVER,
                              .used_at = shard_now(shard),
                              .message_count = type->part_count,
                              .messages = record->first_messages};
    entry->record = record;
    list_init(&record->in_stage);
    list_init(&record->in_checks);
    list_init(&record->in_bucket);
    list_init(&record->in_far_members);
    struct tenure *tenure = shard->records->tenure;
    if (tenure)
        list_append(&tenure->buckets[key_bucket(entry->digest)].records, &record->in_bucket);
    idle_watch(shard->records, record);
    counter_add(&shard->metrics.persistent_actors, 1);
    return TYD_OK;
}

/* One that is ending starts again for it. */
tyd_status records_receive_wake(struct shard *shard, struct actor *actor, struct envelope *wake) {
    struct record *record = actor_record(shard, actor);
    if (!record) return TYD_INVALID;
    if (is_hold(wake)) {
        record->held_until = shard_now(shard) + 3 * HOLD_PERIOD;
    } else if (actor->flags & ACTOR_ENDING || actor_is_moving(shard, actor)) {
        return mailbox_receive(shard, actor, wake);
    }
    envelope_free(shard, wake);
    return TYD_OK;
}

static tyd_status fetch(tyd_ctx *ctx, struct record *record) {
    tyd_bytes result = TYD_NO_BODY;
    tyd_status status =
        job_await_to_end(ctx, request_to_load(ctx->shard, bytes_in(record->entry->key)), &result);
    counter_add(&ctx->shard->metrics.loads, 1);
    tyd_entry stored;
    if (!tyd_store_next(&result, &stored)) return status == TYD_NOT_FOUND ? TYD_OK : status;
    char *copy = malloc(MAX(stored.value.size, 1));
    if (!copy) return TYD_NO_MEMORY;
    if (stored.value.size > 0) memcpy(copy, stored.value.data, stored.value.size);
    record->image = (owned_bytes){copy, stored.value.size};
    tyd_release_all(ctx);
    image_reader reader = image_reader_of(bytes_in(record->image));
    TYD_TRY(durable_read_all(record, &reader));
    record->wake = durable_next_wake(record);
    return TYD_OK;
}

/* Its image becomes as this build writes it, so that comparing two tells of a change. An actor that
 * is new is stored too, so that a later migration finds it. */
static tyd_status decode(tyd_ctx *ctx, struct record *record) {
    snapshot now;
    tyd_status status = parts_decode(ctx, record);
    if (status == TYD_OK) status = snapshot_take(ctx->shard, record, &now);
    record->is_broken = status != TYD_OK;
    if (status != TYD_OK) return status;
    now.wake = record->wake;
    snapshot_swap(record, &now);
    free(now.image.data);
    record->has_lazy_changes |= now.level != UNCHANGED;
    return TYD_OK;
}

tyd_status record_load(tyd_ctx *ctx) {
    struct record *record = record_of(ctx);
    context_enter_hook(ctx, &ctx->actor->type->parts[0], HOOK_START);
    transaction_begin(ctx, record, IS_COSTLY);
    record->is_committing = record->is_broken = true; /* nothing is saved of it meanwhile */
    TYD_TRY(fetch(ctx, record));
    record->is_broken = false;
    return decode(ctx, record);
}

void record_note_start(struct shard *shard, struct record *record, tyd_status outcome) {
    record->is_committing = false;
    record->has_started = outcome == TYD_OK;
    record->is_broken |= !record->has_started;
    record->has_lazy_changes &= record->has_started;
    for (size_t i = 0; i < record->actor->type->part_count; i++) record->messages[i].is_new = false;
    if (!(record->actor->flags & ACTOR_ENDING) && record->has_started)
        durable_catch_up(shard, record, false);
}

static bool saves_alike(const struct actor_type *a, const struct actor_type *b) {
    for (size_t i = 0; i < a->part_count; i++) {
        if (!part_is_in_both(a, b, i)) continue;
        if (a->parts[i].def.saved != b->parts[i].def.saved ||
            a->parts[i].def.saved_version != b->parts[i].def.saved_version)
            return false;
    }
    return true;
}

static tyd_status decode_as(struct shard *shard, struct record *record,
                            const struct actor_type *type) {
    struct actor *actor = record->actor;
    const struct actor_type *own = actor->type;
    actor->type = type;
    record->is_broken = false;
    tyd_ctx ctx = record_context(shard, record);
    transaction_begin(&ctx, record, CANNOT_RERUN);
    tyd_status status = transaction_end(&ctx, decode(&ctx, record));
    actor->type = own;
    return status;
}

/* False if memory runs out. */
static bool reach_messages(struct record *record, size_t count) {
    if (count <= record->message_count) return true;
    struct saved_message *all = calloc(count, sizeof *all);
    if (!all) return false;
    memcpy(all, record->messages, record->message_count * sizeof *all);
    if (record->messages != record->first_messages) free(record->messages);
    record->messages = all;
    record->message_count = count;
    return true;
}

/* A part that is new is taken in as it starts. */
static bool fit_messages(struct record *record, const struct actor_type *next) {
    if (!reach_messages(record, next->part_count)) return false;
    for (size_t i = 1; record->has_started && i < next->part_count; i++) {
        if (!part_is_in_both(record->actor->type, next, i)) parts_leave_out(record, i);
    }
    return true;
}

bool record_upgrade(struct shard *shard, struct record *record) {
    struct actor *actor = record->actor;
    const struct actor_type *own = actor->type, *next = shard->catalog->types[own->index];
    if (parts_differ(own, next) && !fit_messages(record, next)) {
        state_upgrade_fail(shard, actor, TYD_NO_MEMORY);
        return false;
    }
    bool decodes = record->has_started && !record->is_broken && !saves_alike(own, next);
    tyd_status status = decodes ? decode_as(shard, record, next) : TYD_OK;
    if (status != TYD_OK) state_upgrade_fail(shard, actor, status);
    if (status != TYD_OK || !state_upgrade(shard, actor)) {
        if (decodes) decode_as(shard, record, own); /* for its stop hooks */
        return false;
    }
    if (record->has_started && !(actor->flags & ACTOR_ENDING))
        durable_catch_up(shard, record, true);
    return true;
}

void records_follow_catalog(struct shard *shard) {
    struct records *self = shard->records;
    mail_retry_soon(shard);
    if (!shard->catalog->has_new_takers) return;
    self->durable_scan.scan_at = DO_NOT_WAIT;
    mail_deliver_stranded(shard);
    if (self->tenure) self->tenure->wants_scan = true;
}

bool record_finish(struct shard *shard, struct record *record) {
    shard->records->ending += !record->is_ending;
    record->is_ending = true;
    if (!snapshot_save_lazily(shard, record))
        shard_warn(shard, record->actor->type->module,
                   "the lazy fields of %s \"%s\" are lost, as memory has run out",
                   RECORD_NAME(shard, record));
    record->has_lazy_changes = false;
    return !pause_if_due(shard, record);
}

void record_let_go(struct shard *shard, struct record *record) {
    struct records *self = shard->records;
    CHECK(list_is_empty(&record->in_stage) && !record->layers);
    self->leaving -= record->is_leaving;
    self->ending--;
    self->room_at = 0;
    counter_subtract(&shard->metrics.persistent_actors, 1);
    durable_scan_expect(self, record->wake);
    directory_rest(shard, record->entry, record->is_leaving ? HAS_LEFT : WAS_STOPPED);
    actor_extras(shard, record->actor)->record = NULL;
    free_record(record);
}

void records_serve(struct shard *shard) {
    struct records *self = shard->records;
    if (!self->shared->has_types) return;
    idle_serve(shard);
    if (self->stuck_mail_at <= shard_now(shard)) mail_retry_due(shard);
    if (self->durable_scan.scan_at <= shard_now(shard)) durable_scan_start(self);
}

tyd_time records_deadline(struct shard *shard) {
    const struct records *self = shard->records;
    if (!self->shared->has_types) return TYD_FOREVER;
    tyd_time idle = idle_deadline(shard);
    return MIN(idle, MIN(self->durable_scan.scan_at, self->stuck_mail_at));
}

bool records_are_idle(const struct shard *shard) {
    return shard->records->ending == 0;
}

void records_validate(const struct shard *shard) {
    const struct records *self = shard->records;
    uint64_t loaded = 0, leaving = 0, ending = 0;
    LIST_FOR_EACH (each, &self->checks, const struct record, in_checks) {
        const struct actor_extras *extras = actor_extras(shard, each->actor);
        CHECK(extras->record == each && (each->open_reports > 0) == (extras->joined_by != 0));
        CHECK(each->open_reports > 0 || !each->layers);
        CHECK(gate_has_passed(shard, each->output_stage) || !list_is_empty(&each->in_stage));
        loaded++;
        leaving += each->is_leaving;
        ending += each->is_ending;
    }
    CHECK(loaded == counter_get(&shard->metrics.persistent_actors));
    CHECK(leaving == self->leaving && ending == self->ending);
    CHECK(envelopes_length(self->stuck_mail) == counter_get(&shard->metrics.mail_stuck));
    directory_validate(shard);
}

uint64_t records_count_lost(struct shard *shard) {
    uint64_t count = 0;
    LIST_FOR_EACH (each, &shard->records->checks, const struct record, in_checks)
        count += each->is_unsaved || each->has_lazy_changes;
    return count;
}

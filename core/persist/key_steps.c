/* Turns awaited calls of the store into reports. */
#include "persist/key_steps.h"

#include <tickyard/await.h>

#include "persist/inside.h"
#include "persist/key_checks.h"
#include "persist/reports.h"
#include "persist/transaction.h"
#include "request/job_requests.h"
#include "request/waits.h"
#include "scheduler/holdings.h"

static void pack_all(const change *changes, size_t count, tyd_writer *packed) {
    for (size_t i = 0; i < count; i++) change_pack(packed, &changes[i]);
}

/* An envelope with room for a body of the writer's size, which then writes there. Or NULL. */
static struct envelope *envelope_for(struct shard *shard, envelope_kind kind, tyd_writer *body) {
    struct envelope *self = envelope_new(shard, kind, 0);
    *body =
        tyd_writer_of(self ? envelope_make_body(&shard->heap, self, body->size) : NULL, body->size);
    if (self && !body->data) envelope_free(shard, self);
    return body->data ? self : NULL;
}

static tyd_status report(tyd_ctx *ctx, const change *changes, size_t count, uint16_t flags) {
    tyd_writer packed = tyd_writer_of(NULL, 0);
    pack_all(changes, count, &packed);
    struct envelope *made = envelope_for(ctx->shard, KIND_REPORT, &packed);
    if (!made) return TYD_NO_MEMORY;
    pack_all(changes, count, &packed);
    made->handler = flags;
    reports_add(transaction_of(ctx), made);
    return TYD_OK;
}

/* As the store would have answered. */
static tyd_status give_result(tyd_ctx *ctx, const tyd_entry *entry, tyd_bytes *result) {
    if (!result) return TYD_OK;
    tyd_writer body = {.size = result_entry_size(entry)};
    struct envelope *made = envelope_for(ctx->shard, KIND_RETURN, &body);
    if (!made) return TYD_NO_MEMORY;
    result_add(&body, entry);
    holdings_keep_reply(&ctx->fiber->holdings, made);
    *result = envelope_body(made);
    return TYD_OK;
}

static tyd_status get(tyd_ctx *ctx, change check, tyd_duration timeout, tyd_bytes *result) {
    *result = TYD_NO_BODY;
    TYD_TRY(inside_check_step(ctx));
    change own;
    if (key_checks_find_write(transaction_of(ctx)->reports, NULL, &check, &own))
        return own.kind == TYD_DELETE
                   ? TYD_NOT_FOUND
                   : give_result(ctx, &(tyd_entry){own.key, own.value, own.version}, result);
    tyd_status status =
        job_await(ctx, request_to_get(ctx->shard, check.space, check.key), timeout, result);
    if (status != TYD_OK && status != TYD_NOT_FOUND) return status;
    tyd_entry found;
    tyd_store_next(&(tyd_bytes){result->data, result->size}, &found);
    check.if_version = found.version;
    TYD_TRY(report(ctx, &check, 1, REPORT_READS_KEY));
    return status;
}

tyd_status key_steps_get(tyd_ctx *ctx, key_space space, tyd_bytes key, tyd_bytes *result) {
    return get(ctx, (change){space, TYD_CHECK, .key = key}, 0, result);
}

static tyd_status scan(tyd_ctx *ctx, const tyd_store_def *def, tyd_bytes *result) {
    TYD_TRY(inside_check_step(ctx));
    key_range range = {SPACE_GAME, def->key, def->after};
    char room[SCAN_CHECK_SIZE];
    change check = scan_check_of(range, scan_limit_of(def), room), own;
    if (key_checks_find_write(transaction_of(ctx)->reports, NULL, &check, &own))
        return key_checks_refuse(ctx, &own);
    TYD_TRY(job_await(ctx, request_to_scan(ctx->shard, range, scan_limit_of(def)), def->timeout,
                      result));
    check.if_version = result_digest(*result);
    return report(ctx, &check, 1, REPORT_READS_KEY);
}

static tyd_status find_version(tyd_ctx *ctx, const change *wanted, uint64_t *version) {
    tyd_bytes result;
    tyd_status status = key_steps_get(ctx, wanted->space, wanted->key, &result);
    tyd_entry found;
    tyd_store_next(&(tyd_bytes){result.data, result.size}, &found);
    *version = found.version;
    if (result.size > 0) tyd_release(ctx, result);
    return status == TYD_NOT_FOUND ? TYD_OK : status;
}

/* A version is given out here, so a store that has yet to be opened is read first. */
static tyd_status write_all(tyd_ctx *ctx, change *changes, size_t count, tyd_bytes *result) {
    struct store *store = ctx->shard->records->shared->store;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t version = changes[i].if_version;
        if (version || !atomic_load(&store->is_open))
            TYD_TRY(find_version(ctx, &changes[i], &version));
        if (changes[i].if_version && changes[i].if_version != version) return TYD_CONFLICT;
        if (changes[i].kind != TYD_CHECK) changes[kept++] = changes[i];
    }
    TYD_TRY(inside_check_step(ctx));
    uint64_t version = store_new_version(store);
    for (size_t i = 0; i < kept; i++) {
        changes[i].if_version = 0;
        changes[i].version = version;
    }
    TYD_TRY(give_result(ctx, &(tyd_entry){.version = version}, result));
    return report(ctx, changes, kept, REPORT_WRITES | REPORT_WRITES_KEY);
}

tyd_status key_steps_put(tyd_ctx *ctx, key_space space, tyd_bytes key, tyd_bytes value) {
    return write_all(ctx, &(change){space, TYD_PUT, key, .value = value}, 1, NULL);
}

tyd_status key_steps_call(tyd_ctx *ctx, const tyd_store_def *def, tyd_bytes *result) {
    TYD_TRY(wait_check(ctx));
    if (def->op != TYD_STORE_WRITE) {
        tyd_bytes found = TYD_NO_BODY;
        tyd_status status =
            def->op == TYD_STORE_SCAN
                ? scan(ctx, def, &found)
                : get(ctx, (change){SPACE_GAME, TYD_CHECK, .key = def->key}, def->timeout, &found);
        if (result) *result = found;
        if (!result && found.size > 0) tyd_release(ctx, found);
        return status;
    }
    change *changes = malloc(def->changes.count * sizeof *changes);
    if (!changes) return TYD_NO_MEMORY;
    for (size_t i = 0; i < def->changes.count; i++)
        changes[i] = change_of_game(def->changes.items[i]);
    struct scoped_memory scope;
    transaction_enter_scope(transaction_of(ctx), &scope, changes);
    tyd_status status = write_all(ctx, changes, def->changes.count, result);
    transaction_leave_scope(transaction_of(ctx));
    free(changes);
    return status;
}

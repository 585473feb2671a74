/* The transactions and commits that game code asks for. */
#include <tickyard/await.h>

#include "persist/gate.h"
#include "persist/inside.h"
#include "persist/key_steps.h"
#include "persist/reports.h"
#include "persist/snapshot.h"
#include "persist/transaction.h"
#include "request/job_requests.h"
#include "request/waits.h"
#include "store/batch.h"

static bool is_valid_id(tyd_bytes id) {
    return id.data && id.size > 0 && id.size <= TYD_TRANSACTION_ID_MAX;
}

/* An id is a key like any other, so two runs with one id can't both commit. */
static tyd_status run_once(tyd_ctx *ctx, const tyd_transaction_def *def) {
    if (def->id.size > 0) {
        tyd_bytes earlier;
        tyd_status status = key_steps_get(ctx, SPACE_TRANSACTIONS, def->id, &earlier);
        if (status != TYD_NOT_FOUND) return status;
        char room[sizeof(tyd_wall_time)];
        tyd_writer when = tyd_writer_of(room, sizeof room);
        tyd_write_i64(&when, tyd_wall_now(ctx));
        TYD_TRY(key_steps_put(ctx, SPACE_TRANSACTIONS, def->id, tyd_written(&when)));
    }
    return def->fn(ctx, def->data);
}

/* Pointers into a message that is as it was stay good. */
static void restore(struct shard *shard, struct record *record, const snapshot *start) {
    tyd_bytes image = bytes_in(start->level == UNCHANGED ? record->image : start->image);
    snapshot now;
    if (snapshot_take(shard, record, &now) != TYD_OK ||
        keys_compare(image, bytes_in(now.level == UNCHANGED ? record->image : now.image)) != 0)
        snapshot_restore(shard, record, image);
    free(now.image.data);
}

static tyd_status run_within(tyd_ctx *ctx, const tyd_transaction_def *def) {
    struct shard *shard = ctx->shard;
    struct transaction *outer = transaction_of(ctx);
    snapshot start = {UNCHANGED, .wake = 0};
    if (outer->record) TYD_TRY(snapshot_take(shard, outer->record, &start));
    struct envelope *last_report = envelopes_mark(outer->reports);
    struct envelope *last_held = envelopes_mark(outer->output.held);
    outer->checks_reads = true;
    outer->depth++;
    struct scoped_memory scope;
    transaction_enter_scope(outer, &scope, start.image.data);
    tyd_status status = status_for_game(run_once(ctx, def));
    if (status == TYD_OK) status = outer->output.doom;
    inside_leave_depth(outer, status);

    if (status != TYD_OK && outer->output.doom != STATUS_GIVE_WAY) {
        reports_take_back(ctx, last_report);
        if (outer->record) restore(shard, outer->record, &start);
        struct envelope_list answers =
            output_discard(shard, envelopes_cut(&outer->output.held, last_held), status);
        envelopes_move(&outer->output.held, &answers);
    }
    transaction_leave_scope(outer);
    free(start.image.data);
    return status_for_game(outer->output.doom ? outer->output.doom : status);
}

static tyd_status run_alone(tyd_ctx *ctx, const tyd_transaction_def *def) {
    struct envelope *spare = envelope_new(ctx->shard, KIND_RETURN, 0);
    if (!spare) return TYD_NO_MEMORY;
    struct transaction self = {.next_id = 0};
    tyd_status status = STATUS_GIVE_WAY;
    while (status == STATUS_GIVE_WAY) {
        transaction_begin_in(ctx, &self, NULL, HAS_HAD_NO_EFFECTS);
        self.output.request = ctx->is_answered ? NULL : ctx->request;
        self.checks_reads = self.may_be_refused = true;
        self.depth = 1;
        status = transaction_end(ctx, run_once(ctx, def));
    }
    gate_await(ctx, self.stage, spare, TYD_FOREVER);
    return status;
}

tyd_status tyd_transact(tyd_ctx *ctx, const tyd_transaction_def *def) {
    if (def && def->id.size > TYD_TRANSACTION_ID_MAX)
        shard_warn(ctx->shard, ctx->handler->module,
                   "a transaction's id has %zu bytes, but may have %d", def->id.size,
                   TYD_TRANSACTION_ID_MAX);
    if (!def || !def->fn || (def->id.size > 0 && !is_valid_id(def->id))) return TYD_INVALID;
    TYD_TRY(wait_check(ctx));
    return (ctx->output ? run_within : run_alone)(ctx, def);
}

tyd_status tyd_transaction_outcome(tyd_ctx *ctx, tyd_bytes id) {
    if (!is_valid_id(id)) return TYD_INVALID;
    TYD_TRY(wait_check(ctx));
    if (ctx->output) return key_steps_get(ctx, SPACE_TRANSACTIONS, id, &(tyd_bytes){0});
    return job_await(ctx, request_to_get(ctx->shard, SPACE_TRANSACTIONS, id), 0, NULL);
}

tyd_status tyd_save(tyd_ctx *ctx) {
    struct transaction *self = ctx->output ? transaction_of(ctx) : NULL;
    if (!self || !self->record || self->is_inner || self->depth > 0 || ctx->actor->failure)
        return TYD_INVALID;
    TYD_TRY(wait_check(ctx));
    struct envelope *spare = envelope_new(ctx->shard, KIND_RETURN, 0);
    if (!spare) return TYD_NO_MEMORY;
    self->must_commit = true;
    self->record->has_lazy_changes |=
        self->record->is_unsaved; /* that save may be in the background */
    tyd_status status = transaction_commit(ctx, self);
    if (status == TYD_OK) {
        self->rank = CANNOT_RERUN;
        self->must_commit = self->checks_reads = false;
    } else {
        transaction_doom(ctx, status);
    }
    gate_await(ctx, status == TYD_OK ? self->stage : 0, spare, TYD_FOREVER);
    return status_for_game(status);
}

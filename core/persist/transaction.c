/* Commits and undoes a transaction, in the handler that began it. */
#include "persist/transaction.h"

#include "persist/gate.h"
#include "persist/key_checks.h"
#include "persist/mail.h"
#include "persist/reports.h"
#include "persist/snapshot.h"
#include "request/deferred_replies.h"
#include "request/job_requests.h"
#include "scheduler/handler_call.h"
#include "store/batch.h"

/* An id has a mark 1, rank 2, age 36, place 17 and attempt 8. Of two, the greater gives way. No
 * wait's token is as great. */
enum {
    ATTEMPT_BITS = 8,
    PLACE_BITS = 17,
    AGE_BITS = 36,
    RANK_SHIFT = ATTEMPT_BITS + PLACE_BITS + AGE_BITS
};
#define BITS_BELOW(count) ((UINT64_C(1) << (count)) - 1)

void transaction_identify(tyd_ctx *ctx) {
    struct shard *shard = ctx->shard;
    struct transaction *self = transaction_of(ctx);
    uint64_t *id = &actor_extras(shard, ctx->actor)->transaction;
    if (*id) return;
    if (!self->next_id) {
        uint64_t *age = &shard->records->last_age;
        *age = MAX(*age + 1, (uint64_t)tyd_now(ctx) >> 10);
        self->next_id = ((*age & BITS_BELOW(AGE_BITS)) << PLACE_BITS | shard->place)
                        << ATTEMPT_BITS;
    }
    *id = (uint64_t)(4 | self->rank) << RANK_SHIFT | self->next_id;
    self->next_id = 0;
}

static void forget_id(tyd_ctx *ctx, struct transaction *self, tyd_status outcome) {
    uint64_t *id = &actor_extras(ctx->shard, ctx->actor)->transaction;
    if (outcome == STATUS_GIVE_WAY && *id)
        self->next_id = (*id & BITS_BELOW(RANK_SHIFT) & ~BITS_BELOW(ATTEMPT_BITS)) |
                        ((*id + 1) & BITS_BELOW(ATTEMPT_BITS));
    *id = 0;
}

void transaction_doom(tyd_ctx *ctx, tyd_status why) {
    if (!ctx->output->doom) ctx->output->doom = why;
}

struct envelope *transaction_take_answer(struct transaction *self) {
    const struct envelope *request = self->output.request;
    struct envelope_list *held = &self->output.held;
    struct envelope *before = NULL, *each = request ? held->first : NULL;
    for (; each && !is_answer_to(each, request); each = each->next) before = each;
    if (each) envelopes_unlink(held, before, each);
    return each;
}

typedef struct {
    struct transaction *transaction;
    snapshot own;
    bool saves_own;
    bool checks_reads;
    bool is_checked; /* the store may refuse it */
} commit;

static void pack(const struct shard *shard, const commit *self, tyd_writer *packed) {
    const struct transaction *whole = self->transaction;
    reports_pack(whole->reports, self->checks_reads, packed);
    mail_pack_all(shard, whole->output.held, packed);
    if (whole->mail) mail_pack_erasure(whole->mail, packed);
    if (self->saves_own) snapshot_pack(whole->record, &self->own, packed);
}

/* Nothing locks a key, so a commit that has read one holds its members until the store has found
 * that unchanged. So does one with members on other nodes, which may have given it up. */
static tyd_status await_checks(tyd_ctx *ctx, struct record *record, tyd_job *job) {
    if (record) record->is_committing = true;
    tyd_status status = job_await_to_end(ctx, job, NULL);
    if (record) record->is_committing = !record->has_started;
    return status == TYD_CONFLICT ? STATUS_GIVE_WAY : status;
}

static tyd_status submit(tyd_ctx *ctx, const commit *self, size_t *bytes) {
    struct shard *shard = ctx->shard;
    /* A stop hook must not give back what a start that was undone had taken. */
    if (self->transaction->record && self->transaction->record->is_broken) return TYD_FAILED;
    if (self->transaction->may_be_refused &&
        atomic_load(&shard->records->shared->store->is_failing))
        return TYD_STORE_FAILED;
    tyd_writer packed = tyd_writer_of(NULL, 0);
    pack(shard, self, &packed);
    if (self->transaction->change_bytes > TYD_BODY_MAX) {
        shard_warn(shard, ctx->handler->module,
                   "a transaction of a %s is undone, as it has over 16 MiB of changes",
                   ctx->actor->type->def.name);
        return TYD_LIMIT;
    }
    tyd_job *job = request_to_commit(shard, packed.size);
    if (!job) return TYD_NO_MEMORY;
    *bytes = sizeof *job + packed.size;
    packed = tyd_writer_of(job->input, job->input_size);
    pack(shard, self, &packed);
    if (self->is_checked) return await_checks(ctx, self->transaction->record, job);
    commit_queue(shard, job);
    return TYD_OK;
}

/* Members go first, as their output is the earlier. */
static void conclude(tyd_ctx *ctx, struct transaction *self, tyd_status outcome, passage entering) {
    struct shard *shard = ctx->shard;
    bool is_error = outcome != TYD_OK && outcome != STATUS_GIVE_WAY;
    if (self->reports.first)
        reports_decide(shard, self, is_error ? TYD_CANCELLED : outcome, entering.round);
    forget_id(ctx, self, outcome);
    entering.output = envelopes_cut(&self->output.held, NULL);
    entering.bytes += self->output.bytes;
    self->output.bytes = 0;
    self->stage = gate_enter(shard, self->record, entering);
}

/* A read that was its last step has seen all that it holds at one instant, so it needs no check.
 * One that can't run again would fail at a conflict, so it is checked only if it asks or writes
 * keys. */
static bool must_check_reads(const struct transaction *self, unsigned said, bool writes) {
    if (self->checks_reads || said & (REPORT_WRITES_KEY | REPORT_CHECKS_READS)) return true;
    if (!writes || self->rank == CANNOT_RERUN) return false;
    const struct envelope *first = self->reports.first;
    while (!(first->handler & REPORT_READS_KEY)) first = first->next;
    return first->next != NULL;
}

/* Whether what it has seen may not be on the disk yet, in a way that its own stage does not cover.
 */
static bool needs_round(const struct shard *shard, const struct transaction *self, unsigned said) {
    return said & REPORT_IS_UNCOMMITTED || (self->has_members && self->record &&
                                            !gate_has_passed(shard, self->record->output_stage));
}

tyd_status transaction_commit(tyd_ctx *ctx, struct transaction *self) {
    struct record *record = self->record;
    commit plan = {self, .own.level = UNCHANGED};
    TYD_TRY(self->output.doom);
    if (record) TYD_TRY(snapshot_take(ctx->shard, record, &plan.own));
    unsigned said = reports_summary(self->reports);
    plan.saves_own =
        plan.own.level == CHANGED ||
        (self->must_commit && (plan.own.level == CHANGED_LAZILY || record->has_lazy_changes));
    bool writes =
        plan.saves_own || said & REPORT_WRITES || self->mail || mail_is_among(self->output.held);
    plan.checks_reads = said & REPORT_READS_KEY && must_check_reads(self, said, writes);
    /* A far member that has given up may have changed since it was read. */
    writes |= plan.checks_reads || (said & REPORT_IS_FAR && self->reports.first->next);
    plan.is_checked = plan.checks_reads || (writes && said & REPORT_IS_FAR);

    passage entering = {.is_save = plan.saves_own};
    tyd_status status = plan.checks_reads ? key_checks_find_stale(ctx, self->reports) : TYD_OK;
    struct scoped_memory scope;
    transaction_enter_scope(self, &scope, plan.own.image.data);
    if (status == TYD_OK && writes) status = submit(ctx, &plan, &entering.bytes);
    transaction_leave_scope(self);
    if (status == TYD_OK && record) {
        snapshot_swap(record, &plan.own);
        record->has_lazy_changes = !plan.saves_own && (record->has_lazy_changes || plan.own.level);
    }
    free(plan.own.image.data);
    if (status != TYD_OK) return status;

    /* One that has been checked is on the disk already, with all that came before it. */
    if (!plan.is_checked && (writes || needs_round(ctx->shard, self, said)))
        entering.round = store_next_round(ctx->shard->records->shared->store);
    counter_add(&ctx->shard->metrics.commits, writes);
    self->mail = 0;
    conclude(ctx, self, TYD_OK, entering);
    return TYD_OK;
}

/* The next run answers afresh, unless the answer has gone already. */
static void take_back_answer(tyd_ctx *ctx, struct transaction *self) {
    if (!self->output.request || !ctx->is_answered) return;
    struct envelope *answer = transaction_take_answer(self);
    if (!answer) answer = deferred_reply_take_back(ctx->shard, ctx->actor, self->output.request);
    ctx->is_answered = !answer;
    if (answer) envelope_free(ctx->shard, answer);
}

/* Whether it has queued that. Any other mail is tried again. */
static bool use_up_mail(tyd_ctx *ctx, struct transaction *self, tyd_status why) {
    if (!self->mail || !(self->uses_mail_on_error || tyd_is_refusal(why))) return false;
    tyd_writer packed = tyd_writer_of(NULL, 0);
    mail_pack_erasure(self->mail, &packed);
    tyd_job *job = request_to_commit(ctx->shard, packed.size);
    if (!job) return false;
    packed = tyd_writer_of(job->input, job->input_size);
    mail_pack_erasure(self->mail, &packed);
    commit_queue(ctx->shard, job);
    self->mail = 0;
    return true;
}

/* An error may tell of what a member had not committed, so it waits as any answer does. */
static NOINLINE tyd_status undo(tyd_ctx *ctx, struct transaction *self, tyd_status why) {
    struct shard *shard = ctx->shard;
    struct record *record = self->record;
    if (why == STATUS_GIVE_WAY && self->rank == CANNOT_RERUN) why = TYD_CONFLICT;
    if (why == STATUS_GIVE_WAY) take_back_answer(ctx, self);
    counter_add(why == STATUS_GIVE_WAY ? &shard->metrics.transactions_rerun
                                       : &shard->metrics.transactions_undone,
                1);
    if (record && record_is_touched(record))
        snapshot_restore(shard, record, bytes_in(record->image));
    self->output.held =
        output_discard(shard, self->output.held, is_unwinding(ctx, why) ? TYD_STOPPED : why);
    self->output.bytes = envelopes_length(self->output.held) * sizeof(struct envelope);
    bool must_wait =
        why != STATUS_GIVE_WAY &&
        (use_up_mail(ctx, self, why) || reports_summary(self->reports) & REPORT_IS_UNCOMMITTED);
    conclude(ctx, self, why,
             (passage){.round = must_wait ? store_next_round(shard->records->shared->store) : 0});
    return why;
}

/* Most handlers only read, and answer. */
static bool has_only_output(const struct transaction *self) {
    return self->record && !self->reports.first && !self->mail && !self->must_commit &&
           !record_is_touched(self->record) && !mail_is_among(self->output.held);
}

tyd_status transaction_end(tyd_ctx *ctx, tyd_status status) {
    struct transaction *self = transaction_of(ctx);
    status = status_for_game(status); /* game code could return any number */
    if (self->output.doom && (status == TYD_OK || self->output.doom == STATUS_GIVE_WAY))
        status = self->output.doom;
    if (LIKELY(status == TYD_OK && has_only_output(self))) {
        ctx->output = NULL;
        conclude(ctx, self, TYD_OK, (passage){0});
        return TYD_OK;
    }
    if (status == TYD_OK) status = transaction_commit(ctx, self);
    ctx->output = NULL;
    if (status != TYD_OK) status = undo(ctx, self, status);
    if (self->record) snapshot_settle(ctx->shard, self->record);
    return status;
}

void transactions_free(struct shard *shard) {
    for (struct fiber *fiber = shard->fibers.last_made; fiber; fiber = fiber->next_made) {
        if (!fiber->ctx.output) continue;
        const struct transaction *self = transaction_of(&fiber->ctx);
        envelopes_free(shard, self->output.held);
        envelopes_free(shard, self->reports);
        for (const struct scoped_memory *each = self->memory; each; each = each->outer)
            free(each->data);
    }
}

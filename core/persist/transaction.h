/* Every handler and hook of a persistent actor runs in a transaction, as does the function of a
 * tyd_transact. A persistent actor that it calls becomes a member: see members.h and reports.h.
 *
 * A commit is one job for the store. Members are let go as soon as that is queued, since the store
 * keeps the order, and never gives a commit up. Only output waits for the disk. */
#pragma once

#include "persist/state.h"

/* For one that is not a persistent actor's own. `record` is then NULL. */
static inline void transaction_begin_in(tyd_ctx *ctx, struct transaction *self,
                                        struct record *record, rerun_rank rank) {
    *self = (struct transaction){.record = record, .next_id = self->next_id, .rank = rank};
    ctx->output = &self->output;
}

static inline struct transaction *transaction_begin(tyd_ctx *ctx, struct record *record,
                                                    rerun_rank rank) {
    transaction_begin_in(ctx, &record->transaction, record, rank);
    return &record->transaction;
}

/* Commits it if `status` is TYD_OK and that is possible, and otherwise undoes it. Returns the
 * outcome, which is STATUS_GIVE_WAY if it is to run again. */
tyd_status transaction_end(tyd_ctx *ctx, tyd_status status);

/* Commits what it has done so far, and goes on. After an error it is as it was, or doomed. */
tyd_status transaction_commit(tyd_ctx *ctx, struct transaction *self);

/* Gives it an id, before it calls a persistent actor. */
void transaction_identify(tyd_ctx *ctx);

/* From now on it can only be undone. It gives way if it can. */
void transaction_doom(tyd_ctx *ctx, tyd_status why);

/* Frees what the handlers that are still waiting hold, once their core has ended. */
void transactions_free(struct shard *shard);

static inline void transaction_enter_scope(struct transaction *self, struct scoped_memory *scope,
                                           void *data) {
    *scope = (struct scoped_memory){data, self->memory};
    self->memory = scope;
}

static inline void transaction_leave_scope(struct transaction *self) {
    self->memory = self->memory->outer;
}

/* Takes the answer to its own request out of its output. NULL if that has none. */
struct envelope *transaction_take_answer(struct transaction *self);

/* Holds what a transaction sends, makes its calls, and bounds its other waits. */
#include "persist/inside.h"

#include "common/time_math.h"
#include "lifecycle/heirs.h"
#include "persist/gate.h"
#include "persist/mail.h"
#include "persist/reports.h"
#include "persist/snapshot.h"
#include "persist/transaction.h"
#include "request/await.h"
#include "request/waits.h"
#include "scheduler/context.h"
#include "scheduler/handler_call.h"

enum { NOTES_KEPT_MAX = 256 };

static bool has_gone(struct shard *shard, const struct envelope *envelope) {
    uint64_t id = envelope->to;
    return envelope->kind < KIND_FIRST_FOR_CORE && id_is_here(shard, id) &&
           !actor_find(shard, id) && !actor_table_on_loan(&shard->actors, id) &&
           !heirs_next(shard, id) && !directory_has(shard, id) &&
           !(shard->border && shard->wiring->cluster.is_service(shard, id));
}

/* Mail is stored by key, and another node's id does not tell that. */
static tyd_status seal_for_far(tyd_ctx *ctx, struct envelope *envelope) {
    struct shard *shard = ctx->shard;
    uint64_t id = shard->wiring->cluster.localize(shard, envelope->to);
    if (!id) {
        shard_warn(shard, ctx->handler->module,
                   "opcode %u is for a persistent actor of another node, whose key is not known "
                   "here; send it by key, with tyd_send_to",
                   envelope->opcode);
        return TYD_NOT_FOUND;
    }
    const struct key_entry *to = directory_pin(shard, envelope->to = id);
    directory_unpin(shard, id);
    return mail_seal(shard, envelope, to);
}

static tyd_status admit(tyd_ctx *ctx, struct envelope *envelope) {
    struct shard *shard = ctx->shard;
    if (ctx->output->bytes >= (size_t)shard_limits(shard)->uncommitted_bytes) {
        counter_add(&shard->metrics.limit_uncommitted_bytes, 1);
        return TYD_FULL;
    }
    const struct actor *near = actor_find(shard, envelope->to);
    bool may_be_mail = (envelope->kind == KIND_SEND || envelope->kind == KIND_ASK) &&
                       (!near || near->type->def.is_persistent);
    if (may_be_mail && envelope->to & ID_IS_KEYED && id_is_far(shard->shared, envelope->to))
        return seal_for_far(ctx, envelope);
    const struct key_entry *to = may_be_mail ? directory_pin(shard, envelope->to) : NULL;
    if (to) return mail_seal(shard, envelope, to);
    return has_gone(shard, envelope) ? TYD_NOT_FOUND : delivery_foresee(shard, envelope);
}

tyd_status inside_send(tyd_ctx *ctx, struct envelope *envelope) {
    tyd_status status = admit(ctx, envelope);
    if (status != TYD_OK) return delivery_refuse(ctx->shard, envelope, status);
    output_hold(ctx->output, envelope);
    return TYD_OK;
}

static bool has_changed_anything(tyd_ctx *ctx, struct transaction *self) {
    if (self->mail || self->must_commit ||
        reports_summary(self->reports) & (REPORT_WRITES | REPORT_CHECKS_READS) ||
        mail_is_among(self->output.held))
        return true;
    snapshot own;
    tyd_status status = snapshot_take(ctx->shard, self->record, &own);
    free(own.image.data);
    return status != TYD_OK || own.level == CHANGED;
}

/* What it has begun can still be ended for a rerun, unless it goes on and on beginning things. */
static struct envelope_list take_notes(struct transaction *self) {
    struct envelope_list all = envelopes_cut(&self->output.held, NULL), notes = {0};
    size_t count = 0;
    for (struct envelope *each; (each = envelopes_take(&all));) {
        bool is_note = each->kind == KIND_SUBSCRIBED || (each->kind == KIND_STARTED && each->token);
        if (is_note && ++count > NOTES_KEPT_MAX) self->rank = CANNOT_RERUN;
        envelopes_append(is_note && self->rank != CANNOT_RERUN ? &notes : &self->output.held, each);
    }
    return notes;
}

static struct envelope_list take_key_reads(struct transaction *self) {
    struct envelope_list all = envelopes_cut(&self->reports, NULL), reads = {0};
    for (struct envelope *each; (each = envelopes_take(&all));) {
        bool is_read = each->handler & REPORT_READS_KEY;
        self->steps -= is_read;
        self->change_bytes -= is_read ? envelope_body(each).size : 0;
        envelopes_append(is_read ? &reads : &self->reports, each);
    }
    return reads;
}

/* A handler that has changed nothing yet has nothing to keep together, so its output goes, and so
 * do the actors that it has only read. The keys that it has read are still checked at the end,
 * unless it has run out of steps. */
static bool start_afresh(tyd_ctx *ctx) {
    struct transaction *self = transaction_of(ctx);
    if (self->is_inner || self->depth > 0 || self->checks_reads || has_changed_anything(ctx, self))
        return false;
    struct envelope_list notes = take_notes(self), reads = {0};
    if (self->steps < TYD_TRANSACTION_STEPS_MAX) reads = take_key_reads(self);
    if (self->output.held.first) self->rank = MIN(self->rank, HAS_HAD_EFFECTS);
    bool is_done = transaction_commit(ctx, self) == TYD_OK;
    envelopes_move(&self->output.held, &notes);
    while (reads.first) reports_add(self, envelopes_take(&reads));
    return is_done;
}

tyd_status inside_check_step(tyd_ctx *ctx) {
    struct transaction *self = transaction_of(ctx);
    TYD_TRY(status_for_game(self->output.doom));
    if (self->change_bytes > TYD_BODY_MAX) return TYD_LIMIT; /* it could not commit */
    if (LIKELY(self->steps < TYD_TRANSACTION_STEPS_MAX)) return TYD_OK;
    if (!(ctx->actor->flags & ACTOR_ENDING) && start_afresh(ctx)) return TYD_OK;
    shard_warn(ctx->shard, ctx->handler->module,
               "a transaction of a %s has made %d calls and uses of keys, which is the limit",
               ctx->actor->type->def.name, TYD_TRANSACTION_STEPS_MAX);
    return TYD_LIMIT;
}

static tyd_status await_stage(tyd_ctx *ctx, uint64_t stage, tyd_duration timeout) {
    if (LIKELY(gate_has_passed(ctx->shard, stage))) return TYD_OK;
    return gate_await(ctx, stage, envelope_new(ctx->shard, KIND_RETURN, 0), timeout);
}

/* Others wait while it does, so all such waits together are bounded. */
static tyd_status limit_hold(tyd_ctx *ctx, wait_kind kind, tyd_duration *timeout) {
    struct shard *shard = ctx->shard;
    struct transaction *self = transaction_of(ctx);
    if (!self->has_members && !self->is_inner) return TYD_OK;
    if (!self->holds_until)
        self->holds_until = time_after(shard_now(shard), shard_limits(shard)->hold_timeout);
    tyd_duration left = self->holds_until - shard_now(shard);
    tyd_duration wanted = *timeout ? *timeout : shard_limits(shard)->request_timeout;
    *timeout = MIN(wanted, left);
    if (left > 0 && (kind != WAIT_FOR_TIME || wanted <= left)) return TYD_OK;
    counter_add(&shard->metrics.limit_hold_timeout, 1);
    shard_warn(shard, ctx->handler->module,
               "a %s can't wait so long on opcode %u, as its transaction holds other actors; the "
               "limit is hold_timeout_ms",
               ctx->actor->type->def.name, ctx->handler->opcode);
    return TYD_TIMEOUT;
}

tyd_status inside_before_wait(tyd_ctx *ctx, wait_kind kind, tyd_duration *timeout) {
    struct transaction *self = transaction_of(ctx);
    TYD_TRY(wait_check(ctx));
    TYD_TRY(status_for_game(self->output.doom));
    if (*timeout < 0) return TYD_INVALID;
    start_afresh(ctx);
    TYD_TRY(limit_hold(ctx, kind, timeout));
    if (kind == WAIT_FOR_TIME) return TYD_OK;
    self->rank = MIN(self->rank, HAS_HAD_EFFECTS);
    return self->record ? await_stage(ctx, self->record->output_stage, *timeout) : TYD_OK;
}

/* What it holds for an ordinary actor, which a call to that must not overtake. A tyd_transact may
 * have marked the place of any, so there each leaves a note of nothing. */
static tyd_status release_held_for(tyd_ctx *ctx, uint64_t actor) {
    struct envelope_list *held = &ctx->output->held;
    for (struct envelope *before = NULL, *each; (each = before ? before->next : held->first);) {
        if (each->to != actor || each->kind > KIND_SPAWN || is_answer(each)) {
            before = each;
        } else if (transaction_of(ctx)->depth == 0) {
            envelopes_unlink(held, before, each);
            output_release(ctx->shard, each);
        } else {
            struct envelope *moved = pool_take(&ctx->shard->envelopes);
            if (!moved) return TYD_NO_MEMORY;
            *moved = *each;
            *each = (struct envelope){moved->next, .kind = KIND_STARTED};
            output_release(ctx->shard, moved);
        }
    }
    return TYD_OK;
}

/* A call that has timed out may have changed its actor, unseen. */
static tyd_status call_member(tyd_ctx *ctx, struct exchange asked) {
    TYD_TRY(inside_check_step(ctx));
    transaction_identify(ctx);
    asked.kind = KIND_INNER_CALL;
    tyd_status status = await_exchange(ctx, asked);
    if (status == TYD_TIMEOUT || status == TYD_NO_MEMORY || status == STATUS_GIVE_WAY)
        transaction_doom(ctx, status);
    return status_for_game(status);
}

/* What the sender would have had: an ask's answer, or the notice of a send that is refused. */
static tyd_status hold_outcome(tyd_ctx *ctx, const struct envelope *mail, tyd_status status,
                               tyd_bytes reply) {
    if (!mail->token && (status == TYD_OK || status == TYD_NO_REPLY)) return TYD_OK;
    if (!mail->token && !tyd_is_refusal(status)) return status;
    struct envelope *outcome = envelope_with(
        ctx->shard, mail->token ? KIND_EARLY_REPLY : KIND_NOTICE, ctx->self, mail->opcode, reply);
    if (!outcome) return TYD_NO_MEMORY;
    outcome->from = mail->to;
    outcome->token = mail->token ? mail->token : 1;
    outcome->status = status_on_wire(status);
    output_hold(ctx->output, outcome);
    return TYD_OK;
}

/* Mail that it has yet to commit is handled as calls, to keep the order. Each stays in its place,
 * with the depth that it was handled at, since an error there takes that back. */
static tyd_status deliver_held_mail(tyd_ctx *ctx, uint64_t to) {
    struct shard *shard = ctx->shard;
    struct transaction *self = transaction_of(ctx);
    uint64_t own_id =
        id_is_far(shard->shared, to) ? shard->wiring->cluster.localize(shard, to) : to;
    if (own_id != to) directory_unpin(shard, own_id); /* any mail for it has a pin */
    for (struct envelope *each = self->output.held.first; each; each = each->next) {
        if (each->kind != KIND_MAIL || each->to != own_id) continue;
        TYD_TRY(inside_check_step(ctx));
        tyd_bytes reply = TYD_NO_BODY;
        tyd_status status = call_member(
            ctx, (struct exchange){.opcode = each->opcode, to, mail_body(each), .reply = &reply});
        transaction_doom(ctx, hold_outcome(ctx, each, status, reply));
        if (reply.size > 0) tyd_release(ctx, reply);
        mail_note_early(each, self->depth);
        self->has_early_mail = true;
    }
    return status_for_game(self->output.doom);
}

void inside_leave_depth(struct transaction *self, tyd_status outcome) {
    struct envelope *each = self->has_early_mail ? self->output.held.first : NULL;
    for (; each; each = each->next) {
        if (each->kind != KIND_EARLY_MAIL || mail_depth(each) != self->depth) continue;
        mail_note_early(each, self->depth - 1);
        if (outcome != TYD_OK) each->kind = KIND_MAIL;
    }
    self->depth--;
}

static tyd_status exchange_with_persistent(tyd_ctx *ctx, struct exchange asked) {
    struct transaction *self = transaction_of(ctx);
    if (asked.timeout < 0 || !body_is_valid(asked.body)) return TYD_INVALID;
    if (self->record) TYD_TRY(await_stage(ctx, self->record->send_stage, asked.timeout));
    if (self->output.held.first) TYD_TRY(deliver_held_mail(ctx, asked.to));
    if (asked.kind == KIND_CALL) return call_member(ctx, asked);
    for (const struct envelope *each = self->reports.first; each; each = each->next) {
        if (each->from == asked.to) return TYD_OK; /* a drain: it has handled all that it will */
    }
    TYD_TRY(inside_before_wait(ctx, WAIT_FOR_ACTOR, &asked.timeout));
    return await_exchange(ctx, asked);
}

tyd_status inside_exchange(tyd_ctx *ctx, struct exchange asked) {
    if (asked.reply) *asked.reply = TYD_NO_BODY;
    TYD_TRY(wait_check(ctx));
    bool is_persistent = directory_has(ctx->shard, asked.to);
    if (asked.kind == KIND_SEND_WAITING && (is_persistent || !start_afresh(ctx))) {
        if (!body_is_valid(asked.body)) return TYD_INVALID;
        struct envelope *message = context_sign(
            ctx, envelope_with(ctx->shard, KIND_SEND, asked.to, asked.opcode, asked.body));
        if (message) *(is_persistent ? &message->has_room : &message->is_patient) = true;
        return output_send(ctx, message);
    }
    if (is_persistent) return exchange_with_persistent(ctx, asked);
    TYD_TRY(inside_before_wait(ctx, WAIT_FOR_ACTOR, &asked.timeout));
    TYD_TRY(release_held_for(ctx, asked.to));
    return await_exchange(ctx, asked);
}

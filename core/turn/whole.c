/* Commits or undoes a handler, and has one that gave way run again. */
#include "turn/whole.h"

#include "persist/gate.h"
#include "persist/idle.h"
#include "persist/mail.h"
#include "persist/transaction.h"
#include "request/answers.h"
#include "scheduler/again.h"
#include "scheduler/context.h"
#include "scheduler/handler_call.h"
#include "scheduler/notices.h"

static struct transaction *begin(tyd_ctx *ctx) {
    struct record *record = record_of(ctx);
    idle_note_use(ctx->shard, record);
    return transaction_begin(ctx, record, HAS_HAD_NO_EFFECTS);
}

static ALWAYS_INLINE tyd_status run_and_end(tyd_ctx *ctx, uint16_t handler, tyd_msg *msg) {
    tyd_status status = handler_call(ctx, &ctx->shard->handlers[handler], msg);
    ctx->request = NULL;
    if (status == TYD_OK) status = ctx->actor->failure;
    bool has_no_asker = status == TYD_OK && !transaction_of(ctx)->request;
    status = transaction_end(ctx, status);
    /* Its commit has failed, which nobody would hear of. */
    if (UNLIKELY(status == TYD_NO_MEMORY && has_no_asker)) handler_report_error(ctx, status);
    return status;
}

static bool has_call_from(const struct envelope *first, uint64_t sender) {
    for (; first; first = first->next) {
        if (first->kind == KIND_INNER_CALL && first->from == sender) return true;
    }
    return false;
}

/* The calls that it has given way to go before it, with what their senders had sent earlier. */
static void put_back(struct shard *shard, struct actor *actor, struct envelope *envelope) {
    struct envelope_list all = envelopes_cut(&actor->mailbox, NULL), ahead = {0};
    mailbox_put(shard, actor, envelope);
    for (struct envelope *each; (each = envelopes_take(&all));) {
        bool goes_ahead = each->kind == KIND_INNER_CALL ||
                          (each->kind == KIND_MAIL && each->from != envelope->from &&
                           has_call_from(all.first, each->from));
        envelopes_append(goes_ahead ? &ahead : &actor->mailbox, each);
    }
    envelopes_move(&ahead, &actor->mailbox);
    actor->mailbox = ahead;
}

void whole_call(tyd_ctx *ctx, uint16_t handler, tyd_msg *msg) {
    struct shard *shard = ctx->shard;
    if (shard->handlers[handler].opcode == OPCODE_DURABLE_ALARM) {
        context_enter(ctx, &shard->handlers[handler]);
        ctx->handler->fn(ctx, NULL, msg);
        return;
    }
    begin(ctx);
    if (LIKELY(run_and_end(ctx, handler, msg) != STATUS_GIVE_WAY)) return;
    struct envelope *again = again_new(shard, ctx->actor, handler, msg);
    if (again) {
        put_back(shard, ctx->actor, again);
    } else {
        handler_report_error(ctx, TYD_NO_MEMORY);
    }
}

/* If its answer has gone already, the next run has none to give. */
static void run_again(tyd_ctx *ctx, struct envelope *request) {
    if (ctx->is_answered) request->token = 0;
    put_back(ctx->shard, ctx->actor, request);
}

static void close_request(tyd_ctx *ctx, struct envelope *request, tyd_status status) {
    if (UNLIKELY(is_unwinding(ctx, status))) status = TYD_STOPPED;
    struct envelope *answer =
        request_close(ctx->shard, request, status, ctx->is_answered || !request->token);
    if (answer) gate_send(ctx->shard, record_of(ctx), answer);
}

static struct transaction *begin_request(tyd_ctx *ctx, struct envelope *request) {
    struct transaction *self = begin(ctx);
    self->request = ctx->request = request->token ? request : NULL;
    ctx->is_answered = false;
    return self;
}

void whole_request(tyd_ctx *ctx, struct envelope *request, tyd_msg *msg) {
    begin_request(ctx, request)->may_be_refused = request->token != 0;
    tyd_status status = run_and_end(ctx, request->handler, msg);
    if (UNLIKELY(status == STATUS_GIVE_WAY)) {
        run_again(ctx, request);
    } else {
        close_request(ctx, request, status);
    }
}

/* An error that its sender hears of uses it up, in a commit that comes before the word of that. */
void whole_mail(tyd_ctx *ctx, struct envelope *mail) {
    struct shard *shard = ctx->shard;
    struct transaction *self = begin_request(ctx, mail);
    self->mail = mail_number(mail);
    self->uses_mail_on_error = mail->token != 0;
    tyd_status status =
        run_and_end(ctx, mail->handler, &(tyd_msg){mail_body(mail), .sender = {mail->from}});
    if (status == STATUS_GIVE_WAY) {
        run_again(ctx, mail);
    } else if (self->mail) {
        if (ctx->is_answered) mail->token = 0;
        mail_put_off(shard, mail, status);
    } else {
        counter_add(&shard->metrics.mail_handled, 1);
        mail_open(shard, mail);
        bool sender_is_told = status != TYD_OK && !mail->token && mail->from;
        if (sender_is_told) gate_send(shard, record_of(ctx), notice_of(shard, mail, status, 1));
        if (!sender_is_told) close_request(ctx, mail, status);
    }
}

void whole_begin_hooks(tyd_ctx *ctx) {
    if (ctx->actor->type->def.is_persistent) transaction_begin(ctx, record_of(ctx), CANNOT_RERUN);
}

void whole_end_hooks(tyd_ctx *ctx) {
    if (ctx->output) transaction_end(ctx, TYD_OK);
}

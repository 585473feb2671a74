/* Commits or undoes a handler, and has one that gave way run again. */
#include "turn/whole.h"

#include "base/map.h"
#include "persist/gate.h"
#include "persist/idle.h"
#include "persist/mail.h"
#include "persist/transaction.h"
#include "request/answers.h"
#include "scheduler/again.h"
#include "scheduler/context.h"
#include "scheduler/handler_call.h"
#include "scheduler/notices.h"

static struct transaction *begin(tyd_ctx *ctx, uint64_t sender) {
    struct record *record = record_of(ctx);
    idle_note_use(ctx->shard, record);
    bool would_be_overtaken = sender && sender == record->overtaker;
    if (would_be_overtaken) record->overtaker = 0;
    return transaction_begin(ctx, record, would_be_overtaken ? IS_COSTLY : HAS_HAD_NO_EFFECTS);
}

static ALWAYS_INLINE tyd_status run_and_end(tyd_ctx *ctx, uint16_t handler, tyd_msg *msg) {
    tyd_status status = handler_call(ctx, &ctx->shard->handlers[handler], msg);
    ctx->request = NULL;
    if (status == TYD_OK) status = ctx->actor->failure;
    bool has_no_asker = status == TYD_OK && !ctx->output->request;
    status = transaction_end(ctx, status);
    /* Its commit has failed, which nobody would hear of. */
    if (UNLIKELY(status == TYD_NO_MEMORY && has_no_asker)) handler_report_error(ctx, status);
    return status;
}

static bool is_call(const struct envelope *envelope) {
    return envelope->kind == KIND_INNER_CALL || envelope->kind == KIND_CALL;
}

/* The calls that it has given way to go before it, with what their senders had sent earlier. Its
 * own sender's does so only if the handler has had to give way even with the rank for that. */
static void put_back(struct shard *shard, struct actor *actor, struct envelope *envelope) {
    struct record *record = actor_record(shard, actor);
    bool keeps_order = record->transaction.rank > IS_COSTLY;
    struct envelope_list all = envelopes_cut(&actor->mailbox, NULL), ahead = {0};
    map callers = {0};
    for (const struct envelope *each = all.first; each; each = each->next) {
        if (!is_call(each)) continue;
        if (each->from == envelope->from && keeps_order) {
            record->overtaker = each->from;
        } else {
            map_put(&callers, 0, each->from, 1); /* if that fails, it gives way once more */
        }
    }
    mailbox_put(shard, actor, envelope);
    for (struct envelope *each; (each = envelopes_take(&all));) {
        bool goes_ahead = kind_is_counted(each->kind) && each->kind != KIND_FRAME &&
                          map_get(&callers, 0, each->from) &&
                          (is_call(each) || each->from != envelope->from);
        envelopes_append(goes_ahead ? &ahead : &actor->mailbox, each);
    }
    map_free(&callers);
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
    begin(ctx, msg->sender.bits);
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
    struct transaction *self = begin(ctx, request->from);
    self->output.request = ctx->request = request->token ? request : NULL;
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
    self->uses_mail_on_error = mail_is_ask(mail);
    tyd_status status =
        run_and_end(ctx, mail->handler, &(tyd_msg){mail_body(mail), .sender = {mail->from}});
    if (status == STATUS_GIVE_WAY) {
        run_again(ctx, mail);
    } else if (self->mail) {
        if (ctx->is_answered) mail->token = 0;
        mail_put_off(shard, mail, status);
    } else {
        counter_add(&shard->metrics.mail_handled, 1);
        bool is_send = !mail_is_ask(mail);
        mail_open(shard, mail);
        bool sender_is_told = status != TYD_OK && is_send && mail->from;
        if (sender_is_told) gate_send(shard, record_of(ctx), notice_of(shard, mail, status, 1));
        if (!sender_is_told) close_request(ctx, mail, status);
    }
}

void whole_begin_hooks(tyd_ctx *ctx) {
    if (ctx->actor->type->def.is_persistent) transaction_begin(ctx, record_of(ctx), CANNOT_RERUN);
}

void whole_end_hooks(tyd_ctx *ctx, tyd_status status) {
    if (!ctx->output) return;
    tyd_status outcome = transaction_end(ctx, status);
    if (outcome == status) return;
    shard_warn(ctx->shard, ctx->handler->module, "what the %s of %s \"%s\" has done is undone: %s",
               ctx->handler->hook, RECORD_NAME(ctx->shard, record_of(ctx)),
               tyd_status_text(outcome));
}

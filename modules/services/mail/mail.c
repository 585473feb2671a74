/* Each client's courier, which vouches for its account, and runs the transactions that move goods
 * between the game's holders and mailboxes. */
#include <string.h>

#include "common/callers.h"
#include "common/goods/holder.h"
#include "common/pace.h"
#include "mailbox.h"
#include "mailbox.tyd.h"
#include "metrics.h"
#include "recipients.h"
#include "wording.h"

enum { REQUEST_SIZE_MAX = 8192, REQUESTS_BURST = 50 };
#define REQUEST_PERIOD TYD_MS(100)

static tyd_status admit(tyd_ctx *ctx, pace *requests, tyd_client_info *caller) {
    TYD_TRY(caller_describe(ctx, caller));
    bool is_in_time = pace_allows(requests, ctx, REQUEST_PERIOD, REQUESTS_BURST);
    return is_in_time ? TYD_OK : MAIL__REFUSAL__MAILING_TOO_FAST;
}

typedef struct {
    const Mail__Draft *draft;
    Mail__Receipt receipt;
    Mail__Delivery delivery;
    bool is_repeat;
} sending;

static tyd_status dispatch(tyd_ctx *ctx, void *data) {
    sending *self = data;
    Mail__Letter *letter = self->delivery.letter;
    handover move = {GOODS__WAY__BY_MAIL, letter->from, self->draft->to};
    const Mail__Recorded *recorded;
    TYD_TRY(mailbox_record_call_to(ctx, MAILBOX, tyd_text(move.from), &self->receipt, &recorded));
    self->is_repeat = recorded->is_repeat;
    if (self->is_repeat) return TYD_OK;
    TYD_TRY(holder_take(ctx, &move, self->draft->picks, self->draft->n_picks, letter->goods));
    return mailbox_deliver_call_to(ctx, MAILBOX, tyd_text(move.to), &self->delivery);
}

static tyd_status make_receipt(tyd_ctx *ctx, const Mail__Draft *draft, Mail__Receipt *receipt) {
    tyd_bytes whole;
    TYD_TRY(tyd_encode(ctx, &draft->base, &whole));
    receipt->draft = draft->id;
    receipt->digest = tyd_key_of(whole);
    receipt->is_parcel = draft->n_picks > 0;
    return TYD_OK;
}

static tyd_status send(tyd_ctx *ctx, void *state, const Mail__Draft *draft) {
    tyd_client_info caller;
    Goods__Good *goods[GOODS_MAX];
    Mail__Letter letter = MAIL__LETTER__INIT;
    sending job = {
        .draft = draft, .receipt = MAIL__RECEIPT__INIT, .delivery = MAIL__DELIVERY__INIT};
    TYD_TRY(admit(ctx, state, &caller));
    if (!draft->id) return MAIL__REFUSAL__BAD_LETTER;
    if (strcmp(draft->to, caller.account) == 0) return MAIL__REFUSAL__NO_SUCH_RECIPIENT;
    TYD_TRY(letter_word(ctx, &letter, draft->subject, draft->text));
    TYD_TRY(picks_check(draft->picks, draft->n_picks));
    TYD_TRY(recipient_find(ctx, draft->to, &job.delivery.to_name));
    TYD_TRY(make_receipt(ctx, draft, &job.receipt));
    letter.from = caller.account;
    letter.from_name = caller.name;
    letter.goods = goods;
    letter.n_goods = draft->n_picks;
    job.delivery.letter = &letter;
    TYD_TRY(tyd_transact(ctx, &(tyd_transaction_def){.fn = dispatch, .data = &job}));
    return tyd_metric_add(ctx, METRIC_SENT, !job.is_repeat);
}

typedef struct {
    tyd_client_info owner;
    const Mail__LetterId *id;
} claiming;

static tyd_status hand_in(tyd_ctx *ctx, void *data) {
    claiming *self = data;
    const Mail__Letter *letter;
    TYD_TRY(mailbox_unpack_call_to(ctx, MAILBOX, tyd_text(self->owner.account), self->id, &letter));
    handover move = {GOODS__WAY__BY_MAIL, letter->from, self->owner.account};
    return holder_give(ctx, &move, letter->goods, letter->n_goods);
}

static tyd_status claim(tyd_ctx *ctx, void *state, const Mail__LetterId *id) {
    claiming job = {.id = id};
    TYD_TRY(admit(ctx, state, &job.owner));
    TYD_TRY(tyd_transact(ctx, &(tyd_transaction_def){.fn = hand_in, .data = &job}));
    return tyd_metric_add(ctx, METRIC_CLAIMED, 1);
}

/* For the requests that the caller's mailbox answers by itself. */
static tyd_status pass_on(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    tyd_client_info caller;
    return request_pass_on(ctx, admit(ctx, state, &caller), MAILBOX, &caller);
}

static tyd_status start(tyd_ctx *ctx, void *state) {
    tyd_client_info owner;
    if (!owner_describe(ctx, &owner)) return TYD_OK;
    TYD_TRY(recipient_enrol(ctx, &owner));
    Mail__Reader reader = MAIL__READER__INIT;
    reader.client = owner.client.bits;
    return mailbox_greet_call_to(ctx, MAILBOX, tyd_text(owner.account), &reader);
}

#define FOR_CLIENTS .from_client = true, .awaits = true, .max_size = REQUEST_SIZE_MAX
#define PASSED_ON(rpc) \
    { .opcode = (rpc), .fn = pass_on, FOR_CLIENTS }

static const tyd_actor_def courier_actor = {
    .name = "mail_courier",
    STARTS_AT_LOGIN,
    .state_size = sizeof(pace),
    .on_start = start,
    .handlers = TYD_HANDLERS({MAIL_SEND(send), FOR_CLIENTS}, {MAIL_CLAIM(claim), FOR_CLIENTS},
                             PASSED_ON(MAIL_LIST_OPCODE), PASSED_ON(MAIL_MARK_READ_OPCODE),
                             PASSED_ON(MAIL_SEND_BACK_OPCODE), PASSED_ON(MAIL_DISCARD_OPCODE)),
};

static const tyd_setting_def settings[] = {
    HOLDER_SETTING,
    {"keep_seconds", TYD_INTEGER, "2592000", .min = 1, .max = 315360000},
    {"letters_per_minute", TYD_INTEGER, "10", .min = 1, .max = RECEIPTS_MAX},
};

static const tyd_metric_def metrics[] = {
    [METRIC_SENT] = {"letters_sent", "Letters that players have sent", .kind = TYD_COUNTER},
    [METRIC_POSTED] = {"letters_posted", "Letters from the game, even if undone afterwards",
                       .kind = TYD_COUNTER},
    [METRIC_CLAIMED] = {"letters_claimed", "Letters whose goods were claimed", .kind = TYD_COUNTER},
    [METRIC_RETURNED] = {"letters_returned", "Letters that have come back", .kind = TYD_COUNTER},
};

TYD_MODULE(.name = "mail", .version = TYD_VERSION, .opcodes = TYD_OPCODES({780, 819}),
           .schemas = TYD_SCHEMAS(&tickyard_mail_schema, &mailbox_schema),
           .actors = TYD_ACTORS(&courier_actor, &mailbox_actor), .settings = TYD_LIST(settings),
           .metrics = TYD_LIST(metrics));

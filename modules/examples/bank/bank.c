/* Moves gold between accounts in three ways. No crash makes or loses any, and no code here has to
 * see to that. */
#include <string.h>
#include <tickyard/tickyard.h>

#include "bank.pb-c.h"

enum { OP_BALANCE = 210, OP_TRANSFER, OP_GIVE, OP_PAY, OP_DEBIT, OP_CREDIT, OP_ANSWERED };
enum { FIRST_GOLD = 1000, KEY_SIZE = 4, ORDER_SIZE = 12 };

/* The body of every message that moves gold. An account's key is its number, as the client sent it.
 */
typedef struct {
    tyd_bytes from;
    tyd_bytes to;
    uint32_t amount;
} order;

static order order_in(tyd_bytes body) {
    tyd_reader reader = tyd_reader_of(body);
    order read = {.from = tyd_read_bytes(&reader, KEY_SIZE)};
    read.to = tyd_read_bytes(&reader, KEY_SIZE);
    read.amount = tyd_read_u32(&reader);
    return read;
}

/* An account. */

static tyd_status open_account(tyd_ctx *ctx, void *state) {
    Account *self = tyd_saved(ctx);
    if (tyd_saved_is_new(ctx)) self->gold = FIRST_GOLD;
    return TYD_OK;
}

static tyd_status balance(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    const Account *self = tyd_saved(ctx);
    char room[sizeof self->gold];
    tyd_writer body = tyd_writer_of(room, sizeof room);
    tyd_write_i64(&body, self->gold);
    return tyd_reply(ctx, msg, tyd_written(&body));
}

static tyd_status credit(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    Account *self = tyd_saved(ctx);
    self->gold += order_in(msg->body).amount;
    return tyd_reply(ctx, msg, TYD_NO_BODY);
}

/* To give is to send the gold on, and to pay is to await its credit. A debit does neither. */
static tyd_status spend(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    Account *self = tyd_saved(ctx);
    order asked = order_in(msg->body);
    if (self->gold < asked.amount) return tyd_reply_status(ctx, msg, TYD_REFUSED);
    if (msg->opcode == OP_GIVE)
        TYD_TRY(tyd_send_to(ctx, "account", asked.to, OP_CREDIT, msg->body));
    if (msg->opcode == OP_PAY)
        TYD_TRY(tyd_call_to(ctx, "account", asked.to, OP_CREDIT, msg->body, NULL));
    self->gold -= asked.amount;
    return tyd_reply(ctx, msg, TYD_NO_BODY);
}

static const tyd_actor_def account_actor = {
    .name = "account",
    .is_persistent = true,
    .saved = &account__descriptor,
    .mailbox = 1 << 16,
    .on_start = open_account,
    .handlers =
        TYD_HANDLERS({.opcode = OP_BALANCE, .fn = balance},
                     {.opcode = OP_CREDIT, .fn = credit, .size = ORDER_SIZE, .name = "credit"},
                     {.opcode = OP_DEBIT, .fn = spend, .size = ORDER_SIZE},
                     {.opcode = OP_GIVE, .fn = spend, .size = ORDER_SIZE},
                     {.opcode = OP_PAY, .fn = spend, .size = ORDER_SIZE, .awaits = true}),
};

/* A clerk makes one transfer, and so a client can have many under way. */

static tyd_status debit_and_credit(tyd_ctx *ctx, void *data) {
    const tyd_bytes *body = data;
    order asked = order_in(*body);
    TYD_TRY(tyd_call_to(ctx, "account", asked.from, OP_DEBIT, *body, NULL));
    return tyd_call_to(ctx, "account", asked.to, OP_CREDIT, *body, NULL);
}

static tyd_status transfer(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    tyd_bytes body = msg->body;
    tyd_status outcome =
        tyd_transact(ctx, &(tyd_transaction_def){.fn = debit_and_credit, .data = &body});
    tyd_stop(ctx, tyd_self(ctx));
    return tyd_reply_status(ctx, msg, outcome);
}

static const tyd_actor_def clerk_actor = {
    .name = "bank_clerk",
    .handlers = TYD_HANDLERS({.opcode = OP_TRANSFER, .fn = transfer, .awaits = true}),
};

/* A client's own actor passes its requests on. It sets no deadline, so each answer is the truth. */

static tyd_status ask_clerk(tyd_ctx *ctx, tyd_ask_def ask) {
    TYD_TRY(tyd_spawn(ctx, &(tyd_spawn_def){.type = "bank_clerk"}, &ask.to));
    tyd_status status = tyd_ask(ctx, &ask);
    if (status != TYD_OK) tyd_stop(ctx, ask.to);
    return status;
}

static tyd_status pass_on(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    order asked = order_in(msg->body);
    if (asked.to.data && memcmp(asked.from.data, asked.to.data, KEY_SIZE) == 0)
        return tyd_reply_status(ctx, msg, TYD_REFUSED);
    tyd_request request;
    TYD_TRY(tyd_request_keep(ctx, msg, &request));
    tyd_ask_def ask = {.opcode = msg->opcode,
                       .reply_opcode = OP_ANSWERED,
                       .body = msg->body,
                       .timeout = TYD_FOREVER,
                       .tag = request.bits};
    tyd_status status = msg->opcode == OP_TRANSFER ? ask_clerk(ctx, ask)
                                                   : tyd_ask_to(ctx, "account", asked.from, &ask);
    return status == TYD_OK ? TYD_OK : tyd_request_answer(ctx, request, status, TYD_NO_BODY);
}

static tyd_status pass_back(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    return tyd_request_answer(ctx, (tyd_request){msg->tag}, msg->status, msg->body);
}

#define OPEN(code, bytes) \
    { .opcode = (code), .fn = pass_on, .from_client = true, .before_login = true, .size = (bytes) }

static const tyd_actor_def teller_actor = {
    .name = "bank_teller",
    .route = TYD_PER_CLIENT,
    .handlers = TYD_HANDLERS(OPEN(OP_BALANCE, KEY_SIZE), OPEN(OP_TRANSFER, ORDER_SIZE),
                             OPEN(OP_GIVE, ORDER_SIZE), OPEN(OP_PAY, ORDER_SIZE),
                             {.opcode = OP_ANSWERED, .fn = pass_back}),
};

TYD_MODULE(.name = "bank", .version = TYD_VERSION, .opcodes = TYD_OPCODES({210, 219}),
           .actors = TYD_ACTORS(&account_actor, &clerk_actor, &teller_actor));

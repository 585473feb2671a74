/* Counts for each key, on the disk. Each key is a persistent actor, and a client's own actor passes
 * requests on to those, so that one client can have many under way. */
#include <string.h>
#include <tickyard/tickyard.h>

#include "counter.pb-c.h"

enum { OP_ADD = 200, OP_GET, OP_TALLY_ADD, OP_TALLY_GET, OP_COUNTED };
enum { KEY_SIZE_MAX = 64 };

/* The reply waits for the disk, so nobody hears of a count that a crash could undo. */
static tyd_status answer(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    Tally *self = tyd_saved(ctx);
    self->count += msg->opcode == OP_TALLY_ADD;
    char room[sizeof self->count];
    tyd_writer body = tyd_writer_of(room, sizeof room);
    tyd_write_u64(&body, self->count);
    return tyd_reply(ctx, msg, tyd_written(&body));
}

/* Store format 1 has the count alone. */
static tyd_status migrate(tyd_ctx *ctx, void *state, const tyd_migration *old) {
    Tally *self = state;
    if (old->cause != TYD_FROM_STRUCT || old->state.size != sizeof self->count) return TYD_BAD_SIZE;
    memcpy(&self->count, old->state.data, sizeof self->count);
    return TYD_OK;
}

static const tyd_actor_def tally_actor = {
    .name = "tally",
    .is_persistent = true,
    .saved = &tally__descriptor,
    .on_migrate = migrate,
    .mailbox = 1 << 16,
    .handlers = TYD_HANDLERS({.opcode = OP_TALLY_ADD, .fn = answer},
                             {.opcode = OP_TALLY_GET, .fn = answer}),
};

static tyd_status pass_on(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    tyd_ask_def ask = {.opcode = msg->opcode == OP_ADD ? OP_TALLY_ADD : OP_TALLY_GET,
                       .reply_opcode = OP_COUNTED};
    tyd_request request;
    TYD_TRY(tyd_request_keep(ctx, msg, &request));
    ask.tag = request.bits;
    tyd_status status = tyd_ask_to(ctx, "tally", msg->body, &ask);
    return status == TYD_OK ? TYD_OK : tyd_request_answer(ctx, request, status, TYD_NO_BODY);
}

static tyd_status pass_back(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    return tyd_request_answer(ctx, (tyd_request){msg->tag}, msg->status, msg->body);
}

#define KEYED(code)                                                                                \
    {                                                                                              \
        .opcode = (code), .fn = pass_on, .from_client = true, .before_login = true, .min_size = 1, \
        .max_size = KEY_SIZE_MAX                                                                   \
    }

static const tyd_actor_def teller_actor = {
    .name = "teller",
    .route = TYD_PER_CLIENT,
    .handlers = TYD_HANDLERS(KEYED(OP_ADD), KEYED(OP_GET), {.opcode = OP_COUNTED, .fn = pass_back}),
};

TYD_MODULE(.name = "counter", .version = TYD_VERSION, .opcodes = TYD_OPCODES({200, 209}),
           .actors = TYD_ACTORS(&tally_actor, &teller_actor));

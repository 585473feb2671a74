/* Gives each client an actor that answers with what it was sent, or after a delay. */
#include <arpa/inet.h>
#include <tickyard/tickyard.h>

enum { OP_ECHO = 100, OP_REMIND, OP_REMINDER_DUE };

static tyd_status echo(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    return tyd_reply(ctx, msg, msg->body);
}

/* The request is kept and its id rides in the timer, so later frames are not held up. */
static tyd_status remind(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    const uint32_t *big_endian_ms = msg->body.data;
    int64_t delay_ms = ntohl(*big_endian_ms);
    if (delay_ms > tyd_setting_integer(ctx, "max_delay_ms")) return TYD_REFUSED;

    tyd_request request;
    tyd_status status = tyd_request_keep(ctx, msg, &request);
    if (status != TYD_OK || request.bits == 0) return status;

    tyd_timer_def reminder = {
        .after = TYD_MS(delay_ms),
        .opcode = OP_REMINDER_DUE,
        .body = TYD_BODY(request),
        .label = "reminder",
    };
    status = tyd_timer_start(ctx, &reminder, NULL);
    if (status != TYD_OK) tyd_request_answer(ctx, request, status, TYD_NO_BODY);
    return status;
}

static tyd_status reminder_due(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    const tyd_request *request = msg->body.data;
    return tyd_request_answer(ctx, *request, TYD_OK, TYD_NO_BODY);
}

static const tyd_actor_def echo_actor = {
    .name = "echo",
    .route = TYD_PER_CLIENT,
    .handlers =
        TYD_HANDLERS({.opcode = OP_ECHO,
                      .fn = echo,
                      .from_client = true,
                      .before_login = true,
                      .max_size = TYD_ANY_SIZE},
                     {.opcode = OP_REMIND,
                      .fn = remind,
                      .from_client = true,
                      .before_login = true,
                      .size = sizeof(uint32_t)},
                     {.opcode = OP_REMINDER_DUE, .fn = reminder_due, .size = sizeof(tyd_request)}),
};

TYD_MODULE(.name = "echo", .version = TYD_VERSION, .opcodes = TYD_OPCODES({100, 199}),
           .actors = TYD_ACTORS(&echo_actor),
           .settings = TYD_SETTINGS({.name = "max_delay_ms",
                                     .kind = TYD_INTEGER,
                                     .fallback = "4294967295",
                                     .max = UINT32_MAX}));

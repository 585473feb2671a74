/* The social module: chat. A line is an event, which every player of the realm subscribes to. */
#include "../player.h"
#include "social.tyd.h"

enum { EVENT_SAID = 3500 }; /* by realm. Its body is an encoded Chat */
enum { OP_LOGGED_IN = 3600, OP_HEARD, OP_NEW_DAY };
enum { METRIC_LINES };

enum { SAY_SIZE_MAX = 3 + LIMIT__LINE_BYTES }; /* its tag, its length and the longest line */
enum { CHAT_BURST = 5 };
#define CHAT_PERIOD TYD_SEC(2)

typedef struct {
    tyd_time lines_due;
} speaker;

static tyd_status say(tyd_ctx *ctx, void *state, const SayRequest *request) {
    speaker *self = state;
    if (!request->line[0] || has_control_character(request->line)) return TYD_INVALID;
    player *who = player_of(ctx);
    if (!who->realm) return REFUSAL__TRAVELLING; /* it has just changed node */
    if (!keeps_pace(ctx, &self->lines_due, CHAT_PERIOD, CHAT_BURST)) return REFUSAL__TOO_FAST;

    Chat chat = CHAT__INIT;
    chat.name = who->name;
    chat.line = request->line;
    tyd_bytes body;
    TYD_TRY(tyd_encode(ctx, &chat.base, &body));
    tyd_metric_add(ctx, METRIC_LINES, 1);
    return tyd_publish(ctx, tyd_topic_of(EVENT_SAID, who->realm), body);
}

static tyd_status on_heard(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    return unless_away(tyd_client_push(ctx, player_of(ctx)->client, CHAT_OPCODE, msg->body));
}

/* No player's name is empty, so none can pass for the server. */
static tyd_status on_new_day(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    Chat chat = CHAT__INIT;
    chat.line = "A new day dawns, and the tally starts again.";
    return unless_away(chat_push(ctx, player_of(ctx)->client, &chat));
}

static tyd_status on_logged_in(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    tyd_topic chat = tyd_topic_of(EVENT_SAID, player_of(ctx)->realm);
    tyd_status status = tyd_subscribe(ctx, chat, OP_HEARD);
    if (status != TYD_OK) return status == TYD_EXISTS ? TYD_OK : status; /* its client has moved */
    return tyd_subscribe(ctx, tyd_topic_of(EVENT_NEW_DAY, 0), OP_NEW_DAY);
}

static tyd_status start(tyd_ctx *ctx, void *state) {
    return tyd_subscribe(ctx, own_topic(ctx, EVENT_LOGGED_IN), OP_LOGGED_IN);
}

static const tyd_actor_def speaker_actor = {
    .extends = PLAYER_TYPE,
    .extends_version = PLAYER_VERSION,
    .state_size = sizeof(speaker),
    .state_room = sizeof(speaker) + ROOM_TO_GROW,
    .on_start = start,
    .handlers = TYD_HANDLERS({SOCIAL_SAY(say), .from_client = true, .max_size = SAY_SIZE_MAX},
                             {.opcode = OP_LOGGED_IN, .fn = on_logged_in},
                             {.opcode = OP_HEARD, .fn = on_heard},
                             {.opcode = OP_NEW_DAY, .fn = on_new_day}),
};

TYD_MODULE(.name = "social", .version = TYD_VERSION, .opcodes = TYD_OPCODES({3000, 3999}),
           .schemas = TYD_SCHEMAS(&social_schema), .actors = TYD_ACTORS(&speaker_actor),
           .metrics = TYD_METRICS([METRIC_LINES] = {.name = "arena_chat_lines",
                                                    .help = "Lines said"}));

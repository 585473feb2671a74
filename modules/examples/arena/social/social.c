/* The social module: chat. A line is an event, which every player of the realm subscribes to. */
#include "../player.h"

enum { EVENT_SAID = 3500 }; /* by realm. Its body is that of PUSH_CHAT */
enum { OP_LOGGED_IN = 3600, OP_HEARD, OP_NEW_DAY };
enum { METRIC_LINES };

enum { CHAT_ROOM = 2 + PLAYER_NAME_MAX + 2 + CHAT_LINE_MAX, CHAT_BURST = 5 };
#define CHAT_PERIOD TYD_SEC(2)

typedef struct {
    tyd_time lines_due;
} speaker;

static tyd_bytes write_chat(uint8_t room[CHAT_ROOM], const char *name, const char *line) {
    tyd_writer out = tyd_writer_of(room, CHAT_ROOM);
    tyd_write_text(&out, name);
    tyd_write_text(&out, line);
    return tyd_written(&out);
}

static tyd_status push_chat(tyd_ctx *ctx, tyd_bytes chat) {
    return unless_gone(tyd_client_push(ctx, player_of(ctx)->client, PUSH_CHAT, chat));
}

static tyd_status say(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    speaker *self = state;
    char line[CHAT_LINE_MAX + 1];
    tyd_reader body = tyd_reader_of(msg->body);
    tyd_read_text(&body, line, sizeof line);
    if (tyd_reader_finish(&body) != TYD_OK || !line[0] || has_control_character(line))
        return TYD_INVALID;
    if (!keeps_pace(ctx, &self->lines_due, CHAT_PERIOD, CHAT_BURST))
        return answer(ctx, msg, REFUSED_TOO_FAST);

    const player *who = player_of(ctx);
    uint8_t room[CHAT_ROOM];
    tyd_bytes chat = write_chat(room, who->name, line);
    tyd_metric_add(ctx, METRIC_LINES, 1);
    return answer(ctx, msg, tyd_publish(ctx, tyd_topic_of(EVENT_SAID, who->realm), chat));
}

static tyd_status on_heard(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    return push_chat(ctx, msg->body);
}

/* No player's name is empty, so none can pass for the server. */
static tyd_status on_new_day(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    uint8_t room[CHAT_ROOM];
    return push_chat(ctx, write_chat(room, "", "A new day dawns, and the tally starts again."));
}

static tyd_status on_logged_in(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    tyd_topic chat = tyd_topic_of(EVENT_SAID, player_of(ctx)->realm);
    TYD_TRY(tyd_subscribe(ctx, chat, OP_HEARD));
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
    .handlers = TYD_HANDLERS(
        {.opcode = OP_SAY, .fn = say, .from_client = true, .max_size = 2 + CHAT_LINE_MAX},
        {.opcode = OP_LOGGED_IN, .fn = on_logged_in}, {.opcode = OP_HEARD, .fn = on_heard},
        {.opcode = OP_NEW_DAY, .fn = on_new_day}),
};

TYD_MODULE(.name = "social", .version = TYD_VERSION, .opcodes = TYD_OPCODES({3000, 3999}),
           .actors = TYD_ACTORS(&speaker_actor),
           .metrics = TYD_METRICS([METRIC_LINES] = {.name = "arena_chat_lines",
                                                    .help = "Lines said"}));

/* The module, and the service that the game itself speaks through. */
#include "common/callers.h"
#include "common/pace.h"
#include "lines.h"

static tyd_status announce(tyd_ctx *ctx, void *state, const Chat__Speech *speech) {
    Chat__Line line;
    TYD_TRY(line_from_speech(ctx, speech, &line));
    return line_publish(ctx, &line);
}

static const tyd_actor_def service_actor = {
    .name = "chat",
    .route = TYD_SERVICE,
    .is_on_each_node = true,
    .on_undelivered = log_unless_away,
    .handlers = TYD_HANDLERS({CHAT_ADMIN_ANNOUNCE(announce)}),
};

TYD_MODULE(.name = "chat", .version = TYD_VERSION, .opcodes = TYD_OPCODES({660, 699}),
           .schemas = TYD_SCHEMAS(&tickyard_chat_schema),
           .actors = TYD_ACTORS(&listener_actor, &member_actor, &service_actor),
           .state_size = sizeof(pace), /* of this core's lines to the world */
           .settings = TYD_SETTINGS({"line_characters", TYD_INTEGER, "200", 1, 2000},
                                    {"line_burst", TYD_INTEGER, "5", 1, 1000},
                                    {"line_period_ms", TYD_INTEGER, "2000", 1, 3600000},
                                    {"world_rate", TYD_INTEGER, "5", 0, 10000}),
           .metrics = TYD_METRICS([METRIC_LINES] = {.name = "chat_lines", .help = "Lines said"}));

/* The service that starts each day. What a new day means is up to the modules that subscribe. */
#include "character.h"

tyd_calendar_def dawn_rule(const tyd_ctx *ctx) {
    return (tyd_calendar_def){.repeat = TYD_DAILY,
                              .hour = (uint32_t)tyd_setting_integer(ctx, "reset_hour"),
                              .time_zone = tyd_setting_text(ctx, "time_zone")};
}

/* So that `tickyard check` finds a bad time zone too. */
tyd_status dawn_check(tyd_ctx *ctx) {
    tyd_calendar_def daily = dawn_rule(ctx);
    tyd_wall_time next;
    tyd_status status = tyd_calendar_next(ctx, &daily, 0, &next);
    if (status != TYD_NOT_FOUND) return status;
    tyd_log(ctx, TYD_LOG_ERROR,
            "character's time_zone: found \"%s\"; expected one such as \"Europe/Berlin\"",
            daily.time_zone);
    return TYD_INVALID;
}

/* Only those who are playing hear of it, so an ordinary timer will do. */
static tyd_status start(tyd_ctx *ctx, void *state) {
    tyd_calendar_def daily = dawn_rule(ctx);
    daily.opcode = OP_DAWN;
    daily.label = "daily reset";
    return tyd_calendar_start(ctx, &daily, NULL);
}

static tyd_status announce(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    return tyd_publish(ctx, tyd_topic_of(EVENT_NEW_DAY, 0), TYD_NO_BODY);
}

const tyd_actor_def dawn_actor = {
    .name = "dawn",
    .route = TYD_SERVICE,
    .on_start = start,
    .handlers = TYD_HANDLERS({.opcode = OP_DAWN, .fn = announce}),
};

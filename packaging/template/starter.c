/* Each name has a scout, which spends stamina to survey, and recovers it after a minute's rest. */
#include <tickyard/tickyard.h>

#include "starter.pb-c.h"

enum { OP_CHOOSE = 1000, OP_SURVEY, OP_RECOVER };
enum { STAMINA_MAX = 100, SURVEY_COST = 10 };
enum { TOO_TIRED = TYD_FIRST_GAME_STATUS };

static tyd_status start(tyd_ctx *ctx, void *state) {
    Scout *self = tyd_saved(ctx);
    if (tyd_saved_is_new(ctx)) self->stamina = STAMINA_MAX;
    return TYD_OK;
}

static tyd_status recover(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    Scout *self = tyd_saved(ctx);
    self->stamina = STAMINA_MAX;
    return TYD_OK;
}

/* The reply is the stamina that is left. It goes once that and the timer are on the disk. */
static tyd_status survey(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    Scout *self = tyd_saved(ctx);
    if (self->stamina < SURVEY_COST) return tyd_reply_status(ctx, msg, TOO_TIRED);
    self->stamina -= SURVEY_COST;
    tyd_durable_def rest = {.name = "rest", .after = TYD_SEC(60), .handler = "recover"};
    TYD_TRY(tyd_durable_start(ctx, &rest));

    uint8_t room[4];
    tyd_writer body = tyd_writer_of(room, sizeof room);
    tyd_write_u32(&body, self->stamina);
    return tyd_reply(ctx, msg, tyd_written(&body));
}

static const tyd_actor_def scout_actor = {
    .name = "scout",
    .route = TYD_BOUND,
    .is_persistent = true,
    .saved = &scout__descriptor,
    .on_start = start,
    .handlers = TYD_HANDLERS({.opcode = OP_SURVEY, .fn = survey, .from_client = true},
                             {.opcode = OP_RECOVER, .fn = recover, .name = "recover"}),
};

/* The body is a scout's name. Anyone may give any: a real game checks a password first. */
static tyd_status choose(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    return tyd_reply_status(ctx, msg, tyd_client_bind_to(ctx, msg->client, "scout", msg->body));
}

static const tyd_actor_def guest_actor = {
    .name = "guest",
    .route = TYD_PER_CLIENT,
    .handlers = TYD_HANDLERS(
        {.opcode = OP_CHOOSE, .fn = choose, .from_client = true, .min_size = 1, .max_size = 32}),
};

TYD_MODULE(.name = "starter", .opcodes = TYD_OPCODES({1000, 1099}),
           .actors = TYD_ACTORS(&scout_actor, &guest_actor));

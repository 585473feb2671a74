/* Each client gets a scout, which spends stamina to survey, and recovers it over time. */
#include <tickyard/tickyard.h>

enum { OP_SURVEY = 1000, OP_RECOVER };
enum { STAMINA_MAX = 100, SURVEY_COST = 10 };
enum { TOO_TIRED = TYD_FIRST_GAME_STATUS };

typedef struct {
    uint32_t stamina;
} scout;

/* The timer ends with the actor, so its id is not kept. */
static tyd_status start(tyd_ctx *ctx, void *state) {
    scout *self = state;
    self->stamina = STAMINA_MAX;
    tyd_timer_def rest = {.every = TYD_SEC(1), .opcode = OP_RECOVER, .label = "rest"};
    return tyd_timer_start(ctx, &rest, NULL);
}

static tyd_status recover(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    scout *self = state;
    if (self->stamina < STAMINA_MAX) self->stamina++;
    return TYD_OK;
}

/* The reply is the stamina that is left. */
static tyd_status survey(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    scout *self = state;
    if (self->stamina < SURVEY_COST) return tyd_reply_status(ctx, msg, TOO_TIRED);
    self->stamina -= SURVEY_COST;

    uint8_t room[4];
    tyd_writer body = tyd_writer_of(room, sizeof room);
    tyd_write_u32(&body, self->stamina);
    return tyd_reply(ctx, msg, tyd_written(&body));
}

static const tyd_actor_def scout_actor = {
    .name = "scout",
    .state_size = sizeof(scout),
    .route = TYD_PER_CLIENT,
    .on_start = start,
    .handlers = TYD_HANDLERS({.opcode = OP_SURVEY, .fn = survey, .from_client = true},
                             {.opcode = OP_RECOVER, .fn = recover}),
};

TYD_MODULE(.name = "starter", .opcodes = TYD_OPCODES({1000, 1099}),
           .actors = TYD_ACTORS(&scout_actor));

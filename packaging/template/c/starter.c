/* Each name has a scout, which spends stamina to survey, and recovers it after a minute's rest. */
#include <tickyard/tickyard.h>

#include "protocol.tyd.h"
#include "saved.tyd.h"

enum { OP_RECOVER = 1099 };
enum { STAMINA_MAX = 100, SURVEY_COST = 10, NAME_BYTES_MAX = 32 };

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

/* The reply goes once the stamina and the timer are on the disk. */
static tyd_status survey(tyd_ctx *ctx, void *state, Report *report) {
    Scout *self = tyd_saved(ctx);
    if (self->stamina < SURVEY_COST) return REFUSAL__TOO_TIRED;
    self->stamina -= SURVEY_COST;
    report->stamina = self->stamina;
    tyd_durable_def rest = {.name = "rest", .after = TYD_SEC(60), .handler = "recover"};
    return tyd_durable_start(ctx, &rest);
}

static const tyd_actor_def scout_actor = {
    .name = "scout",
    .route = TYD_BOUND,
    .is_persistent = true,
    .saved = &scout__descriptor,
    .on_start = start,
    .handlers = TYD_HANDLERS({CAMP_SURVEY(survey), .from_client = true},
                             {.opcode = OP_RECOVER, .fn = recover, .name = "recover"}),
};

/* Anyone may give any name: a real game checks a password first. */
static tyd_status choose(tyd_ctx *ctx, void *state, const Choice *choice) {
    tyd_bytes name = tyd_text(choice->name);
    if (name.size == 0 || name.size > NAME_BYTES_MAX) return REFUSAL__BAD_NAME;
    return tyd_client_bind_to(ctx, tyd_message(ctx)->client, "scout", name);
}

static const tyd_actor_def guest_actor = {
    .name = "guest",
    .route = TYD_PER_CLIENT,
    .handlers = TYD_HANDLERS({CAMP_CHOOSE(choose), .from_client = true}),
};

TYD_MODULE(.name = "starter", .opcodes = TYD_OPCODES({1000, 1099}),
           .schemas = TYD_SCHEMAS(&protocol_schema),
           .actors = TYD_ACTORS(&scout_actor, &guest_actor));

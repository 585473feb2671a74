/* Many idle actors, each with a timer, beside pairs that keep the core busy for ever. */
#include "modules/module.h"

enum { OP_TOKEN = OP_FIRST_OWN, OP_DUE, PAIRS = 1000 };

static tyd_status ignore(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    return TYD_OK;
}

static tyd_status idler_start(tyd_ctx *ctx, void *state) {
    tyd_timer_def def = {.after = TYD_MINUTES(10) + (tyd_duration)tyd_random(ctx, TYD_HOURS(1)),
                         .opcode = OP_DUE};
    return tyd_timer_start(ctx, &def, NULL);
}

static tyd_status bounce(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    return tyd_send(ctx, msg->sender, OP_TOKEN, msg->body);
}

static tyd_status player_start(tyd_ctx *ctx, void *state) {
    const tyd_actor *partner = state;
    return partner->bits ? send_integer(ctx, *partner, OP_TOKEN, 0) : TYD_OK;
}

static tyd_status gather(tyd_ctx *ctx, void *state) {
    for (uint64_t i = size_setting(ctx, "actors"); i > 0; i--)
        spawn_on(ctx, 0, "idler", TYD_NO_BODY);
    for (int i = 0; i < PAIRS; i++) {
        tyd_actor partner = spawn_on(ctx, 0, "player", TYD_NO_BODY);
        spawn_on(ctx, 0, "player", TYD_BODY(partner));
    }
    return TYD_OK;
}

static const tyd_actor_def idler = {
    .name = "idler",
    .on_start = idler_start,
    .handlers = TYD_HANDLERS({.opcode = OP_DUE, .fn = ignore}),
};

static const tyd_actor_def player = {
    .name = "player",
    .state_size = sizeof(tyd_actor),
    .on_start = player_start,
    .handlers = TYD_HANDLERS(INTEGER_HANDLER(OP_TOKEN, bounce)),
};

BENCH_MODULE(.name = "crowd", .actors = TYD_ACTORS(&idler, &player), .on_start = gather,
             .settings = TYD_SETTINGS(SIZE_SETTING("actors")));

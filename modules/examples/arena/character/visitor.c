/* A client's own actor. It finds out who the client is, and binds it to that player. */
#include "character.h"

/* A player who has been thrown out takes a moment to stop. */
enum { TRIES_MAX = 500 };
#define TRY_DELAY TYD_MS(10)

typedef struct {
    bool has_player;
} visitor;

static bool is_good_name(const char *name) {
    size_t size = strlen(name);
    return size > 0 && size <= LIMIT__NAME_BYTES && name[0] != ' ' && name[size - 1] != ' ' &&
           !has_control_character(name);
}

/* The player's actor is spawned and loaded if need be. The reply is its realm. */
static tyd_status claim_player(tyd_ctx *ctx, const char *name, claim wish, tyd_actor *who,
                               tyd_bytes *reply) {
    for (int tries = 1;; tries++) {
        tyd_status status = tyd_actor_for(ctx, PLAYER_TYPE, tyd_text(name), who);
        if (status == TYD_OK) status = tyd_call(ctx, *who, OP_CLAIM, TYD_BODY(wish), reply);
        bool is_leaving = status == TYD_EXISTS || status == TYD_STOPPED;
        if (!is_leaving || tries == TRIES_MAX) return status;
        TYD_TRY(tyd_sleep(ctx, TRY_DELAY));
    }
}

/* This is on the client's core and awaits no more, so the reply is ahead of the player's pushes. */
static tyd_status hand_over(tyd_ctx *ctx, tyd_client client, const LogInRequest *request,
                            LogInReply *reply) {
    tyd_actor who;
    tyd_bytes seat;
    claim wish = {client, (uint16_t)request->realm};
    TYD_TRY(claim_player(ctx, request->name, wish, &who, &seat));
    reply->realm = *(const uint16_t *)seat.data;
    tyd_status status = tyd_client_bind(ctx, client, PLAYER_TYPE, who);
    return status == TYD_OK ? tyd_send(ctx, who, OP_PLAY, TYD_NO_BODY) : unless_gone(status);
}

/* THERE IS NO PASSWORD: whoever gives a name is that player, and throws out the one who had it. A
 * real game checks a password or a ticket before tyd_client_login. */
static tyd_status log_in(tyd_ctx *ctx, void *state, const LogInRequest *request,
                         LogInReply *reply) {
    visitor *self = state;
    if (self->has_player) return TYD_EXISTS;
    if (!is_good_name(request->name)) return REFUSAL__BAD_NAME;

    const tyd_msg *msg = tyd_message(ctx);
    tyd_login_def login = {.account = request->name, .second = TYD_REPLACE_FIRST};
    tyd_status status = tyd_client_login(ctx, msg->client, &login);
    if (status != TYD_OK) return unless_gone(status);
    status = hand_over(ctx, msg->client, request, reply);
    self->has_player = status == TYD_OK;
    if (self->has_player) return TYD_OK;

    /* It is past the gate, with nobody to play. */
    tyd_reply_status(ctx, msg, status);
    tyd_client_kick(ctx, msg->client, status);
    bool is_overtaken = status == TYD_EXISTS; /* by a namesake, who has thrown this client out */
    return is_overtaken ? TYD_OK : status;
}

const tyd_actor_def visitor_actor = {
    .name = "visitor",
    .route = TYD_PER_CLIENT,
    .state_size = sizeof(visitor),
    .handlers = TYD_HANDLERS({CHARACTER_LOG_IN(log_in), .from_client = true, .before_login = true,
                              .awaits = true, .max_size = 256}),
};

/* A client's own actor. It finds out who the client is, and binds it to that player. It
 * claims the player again if either of them has changed node. */
#include "character.h"

/* A player who has been thrown out takes a moment to stop. */
enum { TRIES_MAX = 500 };
#define TRY_DELAY TYD_MS(10)

typedef struct {
    tyd_client client;
    uint16_t realm;  /* or 0, until it has claimed its player */
    tyd_watch watch; /* of that */
} visitor;

static bool is_good_name(const char *name) {
    size_t size = strlen(name);
    return size > 0 && size <= LIMIT__NAME_BYTES && name[0] != ' ' && name[size - 1] != ' ' &&
           !has_control_character(name);
}

/* The player's actor is spawned and loaded if need be. This is on the client's core and awaits no
 * more after the claim, so a login's reply is ahead of the player's pushes. */
static tyd_status claim_player(tyd_ctx *ctx, visitor *self, const char *name, seat_wish seat) {
    tyd_actor who;
    tyd_bytes realm;
    claim wish = {self->client, seat};
    TYD_TRY(tyd_actor_for(ctx, PLAYER_TYPE, tyd_text(name), &who));
    TYD_TRY(tyd_call(ctx, who, OP_CLAIM, TYD_BODY(wish), &realm));
    self->realm = *(const uint16_t *)realm.data;
    tyd_status status = tyd_client_bind(ctx, self->client, PLAYER_TYPE, who);
    if (status != TYD_OK) return unless_gone(status);
    tyd_watch_cancel(ctx, self->watch);
    TYD_TRY(tyd_watch_start(ctx, who, OP_CLAIM_AGAIN, &self->watch));
    return tyd_send(ctx, who, OP_PLAY, TYD_BODY(seat.is_back));
}

static tyd_status claim_when_free(tyd_ctx *ctx, visitor *self, const LogInRequest *request) {
    for (int tries = 1;; tries++) {
        tyd_status status =
            claim_player(ctx, self, request->name, (seat_wish){.realm = (uint16_t)request->realm});
        bool is_leaving = status == TYD_EXISTS || status == TYD_STOPPED;
        if (!is_leaving || tries == TRIES_MAX) return status;
        TYD_TRY(tyd_sleep(ctx, TRY_DELAY));
    }
}

/* THERE IS NO PASSWORD: whoever gives a name is that player, and throws out the one who had it. A
 * real game checks a password or a ticket before tyd_client_login. */
static tyd_status log_in(tyd_ctx *ctx, void *state, const LogInRequest *request,
                         LogInReply *reply) {
    visitor *self = state;
    if (self->realm) return TYD_EXISTS;
    if (!is_good_name(request->name)) return REFUSAL__BAD_NAME;

    const tyd_msg *msg = tyd_message(ctx);
    tyd_login_def login = {.account = request->name, .second = TYD_REPLACE_FIRST};
    tyd_status status = tyd_client_login(ctx, msg->client, &login);
    if (status != TYD_OK) return unless_gone(status);
    status = claim_when_free(ctx, self, request);
    reply->realm = self->realm;
    if (status == TYD_OK) return TYD_OK;

    /* It is past the gate, with nobody to play. */
    tyd_reply_status(ctx, msg, status);
    tyd_client_kick(ctx, msg->client, status);
    bool is_overtaken = status == TYD_EXISTS; /* by a namesake, who has thrown this client out */
    return is_overtaken ? TYD_OK : status;
}

/* It tries for as long as the client stays. */
static tyd_status claim_again(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    visitor *self = state;
    tyd_client_info info;
    if (tyd_is_shutting_down(ctx) || tyd_client_describe(ctx, self->client, &info) != TYD_OK ||
        !info.account[0])
        return TYD_OK;
    tyd_status status =
        claim_player(ctx, self, info.account, (seat_wish){self->realm, .is_back = true});
    if (is_worth_retrying(status)) status = retry_later(ctx, OP_CLAIM_AGAIN);
    if (status != TYD_OK) tyd_client_kick(ctx, self->client, status);
    return status;
}

/* A client that has moved here from another node is logged in already. */
static tyd_status start(tyd_ctx *ctx, void *state) {
    visitor *self = state;
    self->client = tyd_start_client(ctx);
    tyd_client_info info;
    bool has_moved = tyd_client_describe(ctx, self->client, &info) == TYD_OK && info.is_logged_in;
    return has_moved ? tyd_send(ctx, tyd_self(ctx), OP_CLAIM_AGAIN, TYD_NO_BODY) : TYD_OK;
}

/* The word to play has not reached the player. */
static void on_undelivered(tyd_ctx *ctx, void *state, const tyd_notice *notice) {
    retry_later(ctx, OP_CLAIM_AGAIN);
}

const tyd_actor_def visitor_actor = {
    .name = "visitor",
    .route = TYD_PER_CLIENT,
    .state_size = sizeof(visitor),
    .on_start = start,
    .on_undelivered = on_undelivered,
    .handlers = TYD_HANDLERS({CHARACTER_LOG_IN(log_in), .from_client = true, .before_login = true,
                              .awaits = true, .max_size = 256},
                             {.opcode = OP_CLAIM_AGAIN, .fn = claim_again, .awaits = true}),
};

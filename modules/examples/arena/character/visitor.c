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
    return size > 0 && name[0] != ' ' && name[size - 1] != ' ' && !has_control_character(name);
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

/* The client has its reply before the player pushes it anything. */
static tyd_status hand_over(tyd_ctx *ctx, const tyd_msg *msg, const char *name, uint16_t realm) {
    tyd_actor who;
    tyd_bytes seat;
    TYD_TRY(claim_player(ctx, name, (claim){msg->client, realm}, &who, &seat));

    uint8_t room[sizeof realm];
    tyd_writer out = tyd_writer_of(room, sizeof room);
    tyd_write_u16(&out, *(const uint16_t *)seat.data);
    tyd_status status = tyd_client_bind(ctx, msg->client, PLAYER_TYPE, who);
    if (status == TYD_OK) status = tyd_reply(ctx, msg, tyd_written(&out));
    return status == TYD_OK ? tyd_send(ctx, who, OP_PLAY, TYD_NO_BODY) : unless_gone(status);
}

/* THERE IS NO PASSWORD: whoever gives a name is that player, and throws out the one who had it. A
 * real game checks a password or a ticket before tyd_client_login. */
static tyd_status log_in(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    visitor *self = state;
    if (self->has_player) return TYD_EXISTS;
    char name[PLAYER_NAME_MAX + 1];
    tyd_reader body = tyd_reader_of(msg->body);
    tyd_read_text(&body, name, sizeof name);
    uint16_t realm = tyd_read_u16(&body);
    if (tyd_reader_finish(&body) != TYD_OK || !is_good_name(name))
        return answer(ctx, msg, REFUSED_NAME);

    tyd_login_def login = {.account = name, .second = TYD_REPLACE_FIRST};
    tyd_status status = tyd_client_login(ctx, msg->client, &login);
    if (status != TYD_OK) return unless_gone(status);
    status = hand_over(ctx, msg, name, realm);
    self->has_player = status == TYD_OK;
    if (self->has_player) return TYD_OK;

    /* It is past the gate, with nobody to play. */
    tyd_reply_status(ctx, msg, status);
    tyd_client_kick(ctx, msg->client, status);
    bool is_overtaken = status == TYD_EXISTS; /* by a namesake, who has thrown this client out */
    return is_fault(status) && !is_overtaken ? status : TYD_OK;
}

const tyd_actor_def visitor_actor = {
    .name = "visitor",
    .route = TYD_PER_CLIENT,
    .state_size = sizeof(visitor),
    .handlers = TYD_HANDLERS({.opcode = OP_LOG_IN,
                              .fn = log_in,
                              .from_client = true,
                              .before_login = true,
                              .awaits = true,
                              .max_size = 256}),
};

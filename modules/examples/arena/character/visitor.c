/* A client's own actor. It binds the client to the player of the account that it has logged in
 * with. It claims the player again if either of them has changed node, or the account its name. */
#include "character.h"
#include "tickyard/chat.tyd.h"

/* A player whose client has been thrown out takes a moment to stop. */
enum { TRIES_MAX = 500 };
#define TRY_DELAY TYD_MS(10)

typedef struct {
    tyd_client client;
    uint16_t realm;  /* or 0, until it has claimed its player */
    tyd_watch watch; /* of that */
} visitor;

/* A transaction, so each name is tried for an inheritance once, whatever crashes. */
static tyd_status name_player(tyd_ctx *ctx, void *data) {
    const tyd_client_info *who = data;
    tyd_bytes is_new;
    TYD_TRY(tyd_call_to(ctx, PLAYER_TYPE, tyd_text(who->account), OP_RENAME, TYD_BODY(who->name),
                        &is_new));
    if (!*(const bool *)is_new.data) return TYD_OK;
    tyd_status status = inheritance_run(ctx, who->name, who->account);
    return status == REFUSAL__NOT_THERE ? TYD_OK : status;
}

static tyd_status join_channel(tyd_ctx *ctx, const char *account, uint16_t realm) {
    char name[sizeof "realm/65535"];
    snprintf(name, sizeof name, "realm/%u", realm);
    Chat__Membership wanted = CHAT__MEMBERSHIP__INIT;
    wanted.channel = name;
    wanted.in_place_of = "realm/";
    return chat_member_admit_call_to(ctx, "chat_member", tyd_text(account), &wanted);
}

/* The player's actor is spawned and loaded if need be. This is on the client's core and awaits no
 * more after the word to play, so the reply to Enter is ahead of the player's pushes. */
static tyd_status claim_player(tyd_ctx *ctx, visitor *self, seat_wish seat) {
    tyd_client_info who;
    if (tyd_client_describe(ctx, self->client, &who) != TYD_OK) return TYD_OK; /* it has gone */
    TYD_TRY(tyd_transact(ctx, &(tyd_transaction_def){.fn = name_player, .data = &who}));

    tyd_actor own;
    tyd_bytes realm;
    claim wish = {self->client, seat};
    TYD_TRY(tyd_actor_for(ctx, PLAYER_TYPE, tyd_text(who.account), &own));
    TYD_TRY(tyd_call(ctx, own, OP_CLAIM, TYD_BODY(wish), &realm));
    self->realm = *(const uint16_t *)realm.data;
    TYD_TRY(join_channel(ctx, who.account, self->realm));
    tyd_status status = tyd_client_bind(ctx, self->client, PLAYER_TYPE, own);
    if (status != TYD_OK) return unless_gone(status);
    tyd_watch_cancel(ctx, self->watch);
    TYD_TRY(tyd_watch_start(ctx, own, OP_CLAIM_AGAIN, &self->watch));
    return tyd_send(ctx, own, OP_PLAY, TYD_BODY(seat.is_back));
}

static tyd_status claim_when_free(tyd_ctx *ctx, visitor *self, uint16_t realm) {
    for (int tries = 1;; tries++) {
        tyd_status status = claim_player(ctx, self, (seat_wish){.realm = realm});
        bool is_leaving = status == TYD_EXISTS || status == TYD_STOPPED;
        if (!is_leaving || tries == TRIES_MAX) return status;
        TYD_TRY(tyd_sleep(ctx, TRY_DELAY));
    }
}

/* It has one try: what a failure has left half done ends with the client. */
static tyd_status enter(tyd_ctx *ctx, void *state, const EnterRequest *request, EnterReply *reply) {
    visitor *self = state;
    if (self->realm) return TYD_EXISTS;
    tyd_status status = claim_when_free(ctx, self, (uint16_t)request->realm);
    reply->realm = self->realm;
    if (status == TYD_OK) return TYD_OK;
    tyd_reply_status(ctx, tyd_message(ctx), status);
    tyd_client_kick(ctx, self->client, status);
    return status;
}

/* It tries for as long as the client stays. */
static tyd_status claim_again(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    visitor *self = state;
    if (tyd_is_shutting_down(ctx)) return TYD_OK;
    tyd_status status = claim_player(ctx, self, (seat_wish){self->realm, .is_back = true});
    if (is_worth_retrying(status)) status = retry_later(ctx, OP_CLAIM_AGAIN);
    if (status != TYD_OK) tyd_client_kick(ctx, self->client, status);
    return status;
}

/* A guest that upgrades is logged in again, with its new name. */
static tyd_status start(tyd_ctx *ctx, void *state) {
    visitor *self = state;
    self->client = tyd_start_client(ctx);
    TYD_TRY(
        tyd_subscribe(ctx, tyd_topic_of(TYD_CLIENT_LOGGED_IN, self->client.bits), OP_CLAIM_AGAIN));
    tyd_client_info info;
    bool has_moved = tyd_client_describe(ctx, self->client, &info) == TYD_OK && info.has_moved;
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
    .handlers = TYD_HANDLERS({CHARACTER_ENTER(enter), COMMAND, .awaits = true},
                             {.opcode = OP_CLAIM_AGAIN, .fn = claim_again, .awaits = true}),
};

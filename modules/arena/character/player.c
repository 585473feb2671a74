/* The player: one actor for each client, on that client's core. The other modules extend it. */
#include "character.h"

/* If a player is stopped, as from the console, its client's next frame starts another. That one
 * would be past the gate with no name. */
static bool is_past_gate(tyd_ctx *ctx, tyd_client client) {
    tyd_client_info info;
    return tyd_client_describe(ctx, client, &info) == TYD_OK && info.is_logged_in;
}

static tyd_status start(tyd_ctx *ctx, void *state) {
    player *self = state;
    self->client = tyd_start_client(ctx);
    if (is_past_gate(ctx, self->client)) {
        tyd_client_kick(ctx, self->client, TYD_STOPPED);
        return TYD_STOPPED;
    }
    tyd_status status = tyd_subscribe(ctx, own_topic(ctx, EVENT_ARRIVED), OP_ARRIVED);
    if (status == TYD_OK) status = tyd_subscribe(ctx, own_topic(ctx, EVENT_KILLED), OP_KILLED);
    return status;
}

static void stop(tyd_ctx *ctx, void *state) {
    const player *self = state;
    if (self->realm) tyd_metric_add(ctx, METRIC_PLAYERS, -1);
}

static bool is_good_name(const char *name) {
    size_t size = strlen(name);
    return size > 0 && name[0] != ' ' && name[size - 1] != ' ' && !has_control_character(name);
}

static tyd_status enter_realm(tyd_ctx *ctx, player *self, uint16_t wish) {
    tyd_bytes seat;
    tyd_status status =
        tyd_call(ctx, tyd_find(ctx, REALMS_SERVICE), OP_TAKE_SEAT, TYD_BODY(wish), &seat);
    if (status != TYD_OK) return status;
    self->realm = *(const uint16_t *)seat.data;
    return tyd_metric_add(ctx, METRIC_PLAYERS, 1);
}

/* THERE IS NO PASSWORD: whoever gives a name is that player, and throws out the one who had it. A
 * real game checks a password or a ticket before tyd_client_login. */
static tyd_status log_in(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    player *self = state;
    if (self->realm) return TYD_EXISTS;
    tyd_reader body = tyd_reader_of(msg->body);
    const char *name = tyd_read_text(&body, self->profile.name, sizeof self->profile.name);
    uint16_t wish = tyd_read_u16(&body);
    if (tyd_reader_finish(&body) != TYD_OK || !is_good_name(name))
        return answer(ctx, msg, REFUSED_NAME);

    tyd_status status = enter_realm(ctx, self, wish);
    if (status != TYD_OK) return answer(ctx, msg, status);
    tyd_login_def login = {.account = name, .second = TYD_REPLACE_FIRST};
    status = tyd_client_login(ctx, self->client, &login);
    if (status == TYD_NOT_FOUND) return tyd_reply_status(ctx, msg, status); /* it did not wait */
    if (status == TYD_OK) status = tyd_subscribe(ctx, tyd_topic_of(EVENT_NEW_DAY, 0), OP_NEW_DAY);
    if (status == TYD_OK) status = tyd_publish(ctx, own_topic(ctx, EVENT_LOGGED_IN), TYD_NO_BODY);
    if (status != TYD_OK) return status;

    uint8_t room[sizeof self->realm];
    tyd_writer out = tyd_writer_of(room, sizeof room);
    tyd_write_u16(&out, self->realm);
    return tyd_reply(ctx, msg, tyd_written(&out));
}

static tyd_status on_arrived(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    const player *self = state;
    tyd_status status = tyd_send(ctx, self->zone, OP_SHOW_LOOT, TYD_BODY(self->client));
    if (status == TYD_OK) status = gear_dress_body(ctx, self);
    return status == TYD_OK ? gear_push_profile(ctx, self) : status;
}

static tyd_status on_killed(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    player *self = state;
    self->profile.kills++;
    self->profile.kills_today++;
    return gear_push_profile(ctx, self);
}

static tyd_status on_new_day(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    player *self = state;
    self->profile.kills_today = 0;
    return gear_push_profile(ctx, self);
}

/* Whoever it speaks to may have just left, which is no fault. */
static void on_undelivered(tyd_ctx *ctx, void *state, const tyd_notice *notice) {
    if (notice->reason == TYD_STOPPED || notice->reason == TYD_NOT_FOUND) return;
    tyd_log(ctx, TYD_LOG_WARNING, "opcode %u is lost: %s", notice->opcode,
            tyd_status_text(notice->reason));
}

static void inspect(tyd_ctx *ctx, const void *state, tyd_inspection *page) {
    static const char *const slot_names[SLOTS] = {"weapon", "armour", "boots"};
    const player *self = state;
    const profile *own = &self->profile;
    tyd_show(page, "Player", "name", "%s", own->name);
    tyd_show(page, "Player", "place", "%s, in realm %u", own->zone, self->realm);
    tyd_show(page, "Player", "body", "%llu", (unsigned long long)self->body.bits);
    tyd_show(page, "Player", "kills", "%u, of which %u today", own->kills, own->kills_today);
    for (size_t i = 0; i < SLOTS; i++) {
        if (own->worn[i][0]) tyd_show(page, "Items", slot_names[i], "%s", own->worn[i]);
    }
    for (size_t i = 0; i < BAG_SIZE; i++) {
        if (own->bag[i][0]) tyd_show(page, "Items", "in the bag", "%s", own->bag[i]);
    }
}

const tyd_actor_def player_actor = {
    .name = PLAYER_TYPE,
    .route = TYD_PER_CLIENT,
    .state_size = sizeof(player),
    .on_start = start,
    .on_stop = stop,
    .on_undelivered = on_undelivered,
    .on_inspect = inspect,
    .handlers = TYD_HANDLERS(
        {.opcode = OP_LOG_IN,
         .fn = log_in,
         .from_client = true,
         .before_login = true,
         .awaits = true,
         .max_size = 256},
        {.opcode = OP_PICK_UP, .fn = gear_pick_up, .from_client = true, .awaits = true, .size = 4},
        {.opcode = OP_WEAR, .fn = gear_wear, .from_client = true, .size = 1},
        {.opcode = OP_DISCARD, .fn = gear_discard, .from_client = true, .size = 1},
        {.opcode = OP_ARRIVED, .fn = on_arrived}, {.opcode = OP_KILLED, .fn = on_killed},
        {.opcode = OP_NEW_DAY, .fn = on_new_day}),
};

/* The player: one persistent actor for each account, alive while a client plays it. The other
 * modules extend it. */
#include "character.h"

/* A bound client keeps it. This ends one that has none, as after an edit or a failed entry. */
#define UNCLAIMED_LIFE TYD_SEC(20)

static tyd_status start(tyd_ctx *ctx, void *state) {
    player *self = state;
    tyd_bytes key = tyd_actor_key(ctx);
    snprintf(self->account, sizeof self->account, "%.*s", (int)key.size, (const char *)key.data);
    TYD_TRY(tyd_subscribe(ctx, own_topic(ctx, EVENT_ARRIVED), OP_ARRIVED));
    TYD_TRY(tyd_subscribe(ctx, tyd_topic_of(EVENT_ROLL_CALL, 0), OP_ROLL_CALL));
    return tyd_subscribe(ctx, own_topic(ctx, EVENT_KILLED), OP_KILLED);
}

/* Its client is still there if it was stopped from the console. If it is only moving to
 * another node, its visitor claims it again there. */
static void stop(tyd_ctx *ctx, void *state) {
    const player *self = state;
    if (!self->client.bits) return;
    tyd_metric_add(ctx, METRIC_PLAYERS, -1);
    if (!tyd_is_shutting_down(ctx)) tyd_client_kick(ctx, self->client, TYD_STOPPED);
}

static tyd_status take_seat(tyd_ctx *ctx, player *self, seat_wish wish) {
    tyd_bytes given;
    TYD_TRY(tyd_call(ctx, tyd_find(ctx, REALMS_SERVICE), OP_TAKE_SEAT, TYD_BODY(wish), &given));
    Profile *own = tyd_saved(ctx);
    own->realm = self->realm = *(const uint16_t *)given.data;
    return TYD_OK;
}

static tyd_status on_roll_call(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    player *self = state;
    if (!self->client.bits) return TYD_OK;
    tyd_status status = take_seat(ctx, self, (seat_wish){self->realm, .is_back = true});
    return is_worth_retrying(status) ? retry_later(ctx, OP_ROLL_CALL) : status;
}

/* It serves one client, and stops when that one's visitor has. It starts afresh for the next. A
 * client that has moved to another node has a new id and a new visitor, and takes it as it is. */
static tyd_status on_claimed(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    player *self = state;
    const Profile *own = tyd_saved(ctx);
    claim wish = *(const claim *)msg->body.data;
    bool is_taken = self->client.bits;
    if (is_taken && !wish.seat.is_back) return tyd_reply_status(ctx, msg, TYD_EXISTS);
    if (wish.seat.is_back && !wish.seat.realm) wish.seat.realm = (uint16_t)own->realm;
    tyd_status status = is_taken ? TYD_OK : take_seat(ctx, self, wish.seat);
    if (status == TYD_OK && msg->sender.bits != self->visitor.bits)
        status = tyd_watch_start(ctx, msg->sender, OP_VISITOR_GONE, NULL);
    if (status != TYD_OK) {
        tyd_stop(ctx, tyd_self(ctx));
        return answer(ctx, msg, status);
    }
    self->client = wish.client;
    self->visitor = msg->sender;
    tyd_metric_add(ctx, METRIC_PLAYERS, !is_taken);
    return tyd_reply(ctx, msg, TYD_BODY(self->realm));
}

/* If it has started again since the claim, it stops once more, which the visitor now watches for.
 */
static tyd_status play(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    const player *self = state;
    if (!self->client.bits) return tyd_stop(ctx, tyd_self(ctx));
    if (msg->sender.bits != self->visitor.bits) return TYD_OK;
    return tyd_publish(ctx, own_topic(ctx, EVENT_LOGGED_IN), msg->body);
}

static tyd_status on_visitor_gone(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    const player *self = state;
    return msg->sender.bits == self->visitor.bits ? tyd_stop(ctx, tyd_self(ctx)) : TYD_OK;
}

static tyd_status on_arrived(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    const player *self = state;
    TYD_TRY(unless_gone(tyd_send(ctx, self->zone, OP_SHOW_LOOT, TYD_BODY(self->client))));
    TYD_TRY(gear_dress_body(ctx, self));
    return gear_push_sheet(ctx, self);
}

static tyd_status on_killed(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    TYD_TRY(tally_add(ctx, state, 1, 1));
    return gear_push_sheet(ctx, state);
}

static tyd_status on_new_day(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    tally_end_day(ctx);
    return gear_push_sheet(ctx, state);
}

static tyd_status on_rename(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    Profile *own = tyd_saved(ctx);
    bool is_new = strcmp(own->name, msg->body.data) != 0;
    if (is_new) {
        TYD_TRY(tyd_set_text(ctx, &own->name, tyd_text(msg->body.data)));
        TYD_TRY(tally_add(ctx, state, 0, 0));
    }
    return tyd_reply(ctx, msg, TYD_BODY(is_new));
}

/* Whoever it speaks to may have just left, and another node may have just opened the same zone. */
void log_if_fault(tyd_ctx *ctx, void *state, const tyd_notice *notice) {
    if (is_away(notice->reason) || notice->reason == TYD_EXISTS) return;
    tyd_log(ctx, TYD_LOG_WARNING, "opcode %u is lost: %s", notice->opcode,
            tyd_status_text(notice->reason));
}

static void inspect(tyd_ctx *ctx, const void *state, tyd_inspection *page) {
    static const char *const slot_names[LIMIT__SLOTS] = {"weapon", "armour", "boots"};
    const player *self = state;
    const Profile *own = tyd_saved(ctx);
    tyd_show(page, "Player", "name", "%s", own->name);
    tyd_show(page, "Player", "place", "%s, in realm %u", own->zone, self->realm);
    tyd_show(page, "Player", "kills", "%u, of which %u today", own->kills, own->kills_today);
    for (size_t i = 0; i < own->n_worn && i < LIMIT__SLOTS; i++) {
        if (own->worn[i][0]) tyd_show(page, "Items", slot_names[i], "%s", own->worn[i]);
    }
    for (size_t i = 0; i < own->n_bag && i < LIMIT__BAG_SIZE; i++) {
        if (own->bag[i][0]) tyd_show(page, "Items", "in the bag", "%s", own->bag[i]);
    }
}

static void describe(tyd_ctx *ctx, const void *state, tyd_description *out) {
    const player *self = state;
    const Profile *own = tyd_saved(ctx);
    if (own->name[0]) tyd_describe_name(out, own->name);
    tyd_describe_client(out, self->client);
    tyd_describe_link(out, "body", self->body);
    tyd_describe_link(out, "zone", self->zone);
}

const tyd_actor_def player_actor = {
    .name = PLAYER_TYPE,
    .route = TYD_BOUND,
    .is_persistent = true,
    .idle_stop = UNCLAIMED_LIFE,
    .state_size = sizeof(player),
    .saved = &profile__descriptor,
    .lazy = TYD_LAZY("zone", "realm"),
    .on_migrate = inheritance_migrate,
    .state_version = PLAYER_VERSION,
    .state_room = sizeof(player) + ROOM_TO_GROW,
    .on_start = start,
    .on_stop = stop,
    .on_undelivered = log_if_fault,
    .on_inspect = inspect,
    .on_describe = describe,
    .handlers = TYD_HANDLERS(
        {.opcode = OP_CLAIM, .fn = on_claimed, .awaits = true, .size = sizeof(claim)},
        {.opcode = OP_ROLL_CALL, .fn = on_roll_call, .awaits = true},
        {.opcode = OP_PLAY, .fn = play, .size = sizeof(bool)},
        {.opcode = OP_VISITOR_GONE, .fn = on_visitor_gone},
        {.opcode = OP_RENAME, .fn = on_rename, .size = sizeof(player_name)},
        {.opcode = OP_BEQUEATH, .fn = inheritance_give},
        {.opcode = OP_INHERIT, .fn = inheritance_take}, {GOODS_TAKE(gear_take)},
        {GOODS_GIVE(gear_give)}, {CHARACTER_PICK_UP(gear_pick_up), COMMAND, .awaits = true},
        {CHARACTER_WEAR(gear_wear), COMMAND}, {CHARACTER_DISCARD(gear_discard), COMMAND},
        {.opcode = OP_ARRIVED, .fn = on_arrived}, {.opcode = OP_KILLED, .fn = on_killed},
        {.opcode = OP_NEW_DAY, .fn = on_new_day, .name = "new day"}),
};

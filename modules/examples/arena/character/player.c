/* The player: one persistent actor for each name, alive while a client plays it. The other modules
 * extend it. */
#include "character.h"

#define TALLY_TIMER "tally"

/* A bound client keeps it. This ends one that has none, as after an edit or a failed login. */
#define UNCLAIMED_LIFE TYD_SEC(20)

static tyd_status start(tyd_ctx *ctx, void *state) {
    player *self = state;
    tyd_bytes key = tyd_actor_key(ctx);
    snprintf(self->name, sizeof self->name, "%.*s", (int)key.size, (const char *)key.data);
    TYD_TRY(tyd_subscribe(ctx, own_topic(ctx, EVENT_ARRIVED), OP_ARRIVED));
    return tyd_subscribe(ctx, own_topic(ctx, EVENT_KILLED), OP_KILLED);
}

/* Its client is still there if it was stopped from the console. */
static void stop(tyd_ctx *ctx, void *state) {
    const player *self = state;
    if (!self->client.bits) return;
    tyd_metric_add(ctx, METRIC_PLAYERS, -1);
    if (!tyd_is_shutting_down(ctx)) tyd_client_kick(ctx, self->client, TYD_STOPPED);
}

/* It serves one client, and stops when that one's visitor has. It starts afresh for the next. */
static tyd_status on_claimed(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    player *self = state;
    const claim *wish = msg->body.data;
    if (self->client.bits) return tyd_reply_status(ctx, msg, TYD_EXISTS);
    tyd_bytes seat;
    tyd_status status =
        tyd_call(ctx, tyd_find(ctx, REALMS_SERVICE), OP_TAKE_SEAT, TYD_BODY(wish->realm), &seat);
    if (status == TYD_OK) status = tyd_watch_start(ctx, msg->sender, OP_VISITOR_GONE, NULL);
    if (status != TYD_OK) {
        tyd_stop(ctx, tyd_self(ctx));
        return answer(ctx, msg, status);
    }
    self->client = wish->client;
    self->visitor = msg->sender;
    self->realm = *(const uint16_t *)seat.data;
    tyd_metric_add(ctx, METRIC_PLAYERS, 1);
    return tyd_reply(ctx, msg, seat);
}

static tyd_status play(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    const player *self = state;
    if (msg->sender.bits != self->visitor.bits) return TYD_OK; /* it has stopped since that claim */
    return tyd_publish(ctx, own_topic(ctx, EVENT_LOGGED_IN), TYD_NO_BODY);
}

static tyd_status on_visitor_gone(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    return tyd_stop(ctx, tyd_self(ctx));
}

static tyd_status on_arrived(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    const player *self = state;
    TYD_TRY(tyd_send(ctx, self->zone, OP_SHOW_LOOT, TYD_BODY(self->client)));
    TYD_TRY(gear_dress_body(ctx, self));
    return gear_push_sheet(ctx, self);
}

/* The timer is durable, so the tally ends at dawn. For a player who is away then, it catches up. */
static tyd_status on_killed(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    Profile *own = tyd_saved(ctx);
    own->kills++;
    own->kills_today++;
    tyd_calendar_def dawn = dawn_rule(ctx);
    tyd_durable_def reset = {.name = TALLY_TIMER,
                             .repeat = dawn.repeat,
                             .hour = dawn.hour,
                             .time_zone = dawn.time_zone,
                             .handler = "new day",
                             .catches_up = true};
    TYD_TRY(tyd_durable_start(ctx, &reset));
    return gear_push_sheet(ctx, state);
}

/* Until the next kill there is nothing to reset. */
static tyd_status on_new_day(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    Profile *own = tyd_saved(ctx);
    own->kills_today = 0;
    tyd_durable_cancel(ctx, TALLY_TIMER);
    return gear_push_sheet(ctx, state);
}

/* A profile as store format 1 has it. */
typedef struct {
    row_name zone;
    row_name worn[3];
    row_name bag[6];
    uint32_t kills;
    uint32_t kills_today;
} profile_struct;

static tyd_status migrate(tyd_ctx *ctx, void *state, const tyd_migration *old) {
    if (old->cause != TYD_FROM_STRUCT || old->state.size != sizeof(profile_struct))
        return TYD_UNSUPPORTED;
    const profile_struct *was = old->state.data;
    Profile *own = state;
    own->kills = was->kills;
    own->kills_today = was->kills_today;
    for (size_t i = 0; i < sizeof was->worn / sizeof *was->worn; i++)
        TYD_TRY(gear_put_on(ctx, own, i, was->worn[i]));
    for (size_t i = 0; i < sizeof was->bag / sizeof *was->bag; i++)
        TYD_TRY(gear_put_in_bag(ctx, own, i, was->bag[i]));
    return tyd_set_text(ctx, &own->zone, tyd_text(was->zone));
}

/* Whoever it speaks to may have just left, which is no fault. */
static void on_undelivered(tyd_ctx *ctx, void *state, const tyd_notice *notice) {
    if (notice->reason == TYD_STOPPED || notice->reason == TYD_NOT_FOUND) return;
    tyd_log(ctx, TYD_LOG_WARNING, "opcode %u is lost: %s", notice->opcode,
            tyd_status_text(notice->reason));
}

static void inspect(tyd_ctx *ctx, const void *state, tyd_inspection *page) {
    static const char *const slot_names[LIMIT__SLOTS] = {"weapon", "armour", "boots"};
    const player *self = state;
    const Profile *own = tyd_saved(ctx);
    tyd_show(page, "Player", "name", "%s", self->name);
    tyd_show(page, "Player", "place", "%s, in realm %u", own->zone, self->realm);
    tyd_show(page, "Player", "body", "%llu", (unsigned long long)self->body.bits);
    tyd_show(page, "Player", "kills", "%u, of which %u today", own->kills, own->kills_today);
    for (size_t i = 0; i < own->n_worn && i < LIMIT__SLOTS; i++) {
        if (own->worn[i][0]) tyd_show(page, "Items", slot_names[i], "%s", own->worn[i]);
    }
    for (size_t i = 0; i < own->n_bag && i < LIMIT__BAG_SIZE; i++) {
        if (own->bag[i][0]) tyd_show(page, "Items", "in the bag", "%s", own->bag[i]);
    }
}

const tyd_actor_def player_actor = {
    .name = PLAYER_TYPE,
    .route = TYD_BOUND,
    .is_persistent = true,
    .idle_stop = UNCLAIMED_LIFE,
    .state_size = sizeof(player),
    .saved = &profile__descriptor,
    .lazy = TYD_LAZY("zone"),
    .on_migrate = migrate,
    .state_version = PLAYER_VERSION,
    .state_room = sizeof(player) + ROOM_TO_GROW,
    .on_start = start,
    .on_stop = stop,
    .on_undelivered = on_undelivered,
    .on_inspect = inspect,
    .handlers = TYD_HANDLERS(
        {.opcode = OP_CLAIM, .fn = on_claimed, .awaits = true, .size = sizeof(claim)},
        {.opcode = OP_PLAY, .fn = play}, {.opcode = OP_VISITOR_GONE, .fn = on_visitor_gone},
        {CHARACTER_PICK_UP(gear_pick_up), COMMAND, .awaits = true},
        {CHARACTER_WEAR(gear_wear), COMMAND}, {CHARACTER_DISCARD(gear_discard), COMMAND},
        {.opcode = OP_ARRIVED, .fn = on_arrived}, {.opcode = OP_KILLED, .fn = on_killed},
        {.opcode = OP_NEW_DAY, .fn = on_new_day, .name = "new day"}),
};

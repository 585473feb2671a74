/* Combat's part of the player. It passes the client's commands to the body, which may be on another
 * core or node, follows the body from zone to zone, and makes another if that has gone.
 *
 * Each command is a call, which holds the mailbox. So a client has one under way at a time, and
 * however fast it sends, it fills no queue but its own. */
#include <strings.h>

#include "combat.h"
#include "pilot.pb-c.h"

#define REMEMBER_PERIOD TYD_SEC(5)

typedef struct {
    tyd_actor followed; /* the body, even while it travels */
    row_name zone;      /* where that is. The profile's is for the next login, and can be edited */
    row_name bound_for;
    tyd_actor next_zone;
    uint64_t birth;    /* of that body, or 0 while it has none */
    tyd_actor newest;  /* the last to start with that birth: in a passage, the heir */
    tyd_client viewer; /* that is bound to it, and so to its heirs */
    tyd_watch watch;
    tyd_timer remembering;  /* from the login on */
    player_name shown_name; /* that the body has */
} pilot;

static tyd_status add_walls(tyd_ctx *ctx, Zone *zone) {
    tyd_wall walls[LIMIT__WALLS];
    for (size_t i = 0, count = walls_of(ctx, zone->name, walls); i < count; i++) {
        Wall *shown = TYD_APPEND(ctx, zone, walls);
        if (!shown) return TYD_NO_MEMORY;
        shown->x0 = (float)walls[i].x0;
        shown->y0 = (float)walls[i].y0;
        shown->x1 = (float)walls[i].x1;
        shown->y1 = (float)walls[i].y1;
    }
    return TYD_OK;
}

static tyd_status push_zone(tyd_ctx *ctx, pilot *self, const player *who) {
    Zone zone = ZONE__INIT;
    zone.name = self->zone;
    const portal *each;
    for (uint32_t i = 0; (each = portal_at(ctx, i)); i++) {
        if (strcasecmp(each->zone, self->zone) != 0) continue;
        Portal *shown = TYD_APPEND(ctx, &zone, portals);
        if (!shown) return TYD_NO_MEMORY;
        shown->id = i;
        shown->leads_to = (char *)each->leads_to;
        shown->x = (float)each->x;
        shown->y = (float)each->y;
    }
    TYD_TRY(add_walls(ctx, &zone));
    return zone_push(ctx, who->client, &zone);
}

/* With none, it follows no body. */
static tyd_status follow(tyd_ctx *ctx, pilot *self, tyd_actor body) {
    static const struct {
        uint16_t event;
        uint16_t opcode;
    } heard[] = {{TYD_UNIT_PASSED, OP_PASSED},
                 {TYD_UNIT_BARRED, OP_BARRED},
                 {TYD_UNIT_STRANDED, OP_STRANDED},
                 {EVENT_BODY_ENDS, OP_BODY_ENDS}};
    tyd_actor former = self->followed;
    player_of(ctx)->body = self->followed = body;
    for (size_t i = 0; i < sizeof heard / sizeof *heard; i++) {
        tyd_unsubscribe(ctx, tyd_topic_of(heard[i].event, former.bits));
        if (body.bits)
            TYD_TRY(tyd_subscribe(ctx, tyd_topic_of(heard[i].event, body.bits), heard[i].opcode));
    }
    return TYD_OK;
}

static void note_name(tyd_ctx *ctx, pilot *self) {
    const Profile *profile = tyd_extended_saved(ctx);
    snprintf(self->shown_name, sizeof self->shown_name, "%s", profile->name);
}

/* A guest gets a new one when it upgrades. If its body is travelling, that waits for the arrival.
 */
static tyd_status rename_body(tyd_ctx *ctx, pilot *self) {
    const Profile *profile = tyd_extended_saved(ctx);
    tyd_actor body = player_of(ctx)->body;
    if (!body.bits || strcmp(self->shown_name, profile->name) == 0) return TYD_OK;
    note_name(ctx, self);
    return tyd_send(ctx, body, OP_RENAME, TYD_BODY(self->shown_name));
}

/* The zone's pushes and the body's view take other ways to the client's core, so the drain keeps
 * them behind these. That sends them, as the profile's zone is lazy, and so they have no commit to
 * wait for. */
static tyd_status show_zone(tyd_ctx *ctx, pilot *self) {
    const player *who = player_of(ctx);
    TYD_TRY(rename_body(ctx, self));
    TYD_TRY(skills_show(ctx, who->client));
    TYD_TRY(push_zone(ctx, self, who));
    TYD_TRY(tyd_group_switch(ctx, tyd_group_of(GROUP_ZONE, who->zone.bits), who->client));
    TYD_TRY(tyd_drain(ctx, who->visitor, 0));
    if (self->viewer.bits != who->client.bits)
        TYD_TRY(tyd_unit_bind(ctx, self->followed, who->client));
    self->viewer = who->client;
    return tyd_publish(ctx, own_topic(ctx, EVENT_ARRIVED), TYD_NO_BODY);
}

/* A client that has gone is leaving or moving, and a zone that has gone strands the body. */
static tyd_status arrive(tyd_ctx *ctx, pilot *self, tyd_actor zone, tyd_actor body) {
    Profile *profile = tyd_extended_saved(ctx);
    TYD_TRY(tyd_set_text(ctx, &profile->zone, tyd_text(self->bound_for)));
    row_name_set(self->zone, self->bound_for);
    player_of(ctx)->zone = zone;
    TYD_TRY(follow(ctx, self, body));
    return unless_gone(show_zone(ctx, self));
}

static void remember_place(tyd_ctx *ctx, tyd_point at) {
    Remembered *own = tyd_saved(ctx);
    own->x = (float)at.x;
    own->y = (float)at.y;
}

static tyd_status remember(tyd_ctx *ctx, const memory *latest) {
    Remembered *own = tyd_saved(ctx);
    if (latest->is_in_zone) remember_place(ctx, latest->at);
    return tyd_set_bytes(ctx, &own->body, tyd_bytes_of(latest->save.bytes, latest->save.size));
}

/* A body that is between zones, or out of reach, is remembered as it last was. */
static tyd_status remember_body(tyd_ctx *ctx) {
    tyd_actor body = player_of(ctx)->body;
    if (!body.bits) return TYD_OK;
    tyd_bytes reply;
    tyd_status status = tyd_call(ctx, body, OP_RECALL, TYD_NO_BODY, &reply);
    if (status != TYD_OK) return is_worth_retrying(status) ? TYD_OK : status;
    return reply.size == sizeof(memory) ? remember(ctx, reply.data) : TYD_BAD_SIZE;
}

static tyd_status on_remember(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    return remember_body(ctx);
}

/* The zone that it left from, or the table's first if it is new or that one has been taken out. */
static const char *first_zone(tyd_ctx *ctx) {
    const Profile *profile = tyd_extended_saved(ctx);
    const tyd_table *zones = tyd_table_get(ctx, "zones");
    const zone_row *row = tyd_table_find(zones, profile->zone);
    if (!row) row = tyd_table_row(zones, 0);
    return row ? row->name : "";
}

/* Whatever may be left of it is stopped, and one that starts later is too. */
static void give_up_body(tyd_ctx *ctx, pilot *self) {
    tyd_watch_cancel(ctx, self->watch);
    if (self->followed.bits) tyd_stop(ctx, self->followed);
    if (self->newest.bits) tyd_stop(ctx, self->newest);
    self->birth = self->newest.bits = self->viewer.bits = 0;
    follow(ctx, self, (tyd_actor){0});
}

/* For how a step into a zone has ended. If a node was away, the player enters again. Any other
 * error drops the pushes and subscriptions of an arrival, so the client can't play on. */
static tyd_status recover(tyd_ctx *ctx, pilot *self, tyd_status status) {
    if (is_worth_retrying(status)) {
        give_up_body(ctx, self);
        status = retry_later(ctx, OP_ENTER);
    }
    if (status != TYD_OK) tyd_client_kick(ctx, player_of(ctx)->client, status);
    return status;
}

static tyd_status make_body(tyd_ctx *ctx, pilot *self, tyd_actor zone, tyd_actor *body) {
    const Remembered *own = tyd_saved(ctx);
    if (own->body.len > BODY_SAVE_MAX) return TYD_BAD_SIZE;
    self->birth = 1 + tyd_random(ctx, UINT64_MAX);
    birth order = {.fighter = {.player = tyd_self(ctx), .birth = self->birth},
                   .at = {own->x, own->y},
                   .save.size = (uint32_t)own->body.len};
    if (order.save.size > 0) memcpy(order.save.bytes, own->body.data, order.save.size);
    note_name(ctx, self);
    memcpy(order.fighter.name, self->shown_name, sizeof self->shown_name);
    tyd_bytes reply;
    TYD_TRY(tyd_call(ctx, zone, OP_MAKE_BODY, TYD_BODY(order), &reply));
    *body = *(const tyd_actor *)reply.data;
    return tyd_watch_start(ctx, *body, OP_BODY_GONE, &self->watch); /* which follows its heirs */
}

static tyd_status enter(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    pilot *self = state;
    if (self->birth || tyd_is_shutting_down(ctx)) return TYD_OK;
    row_name_set(self->bound_for, first_zone(ctx));
    tyd_actor zone, body;
    tyd_status status = zone_open(ctx, player_of(ctx)->realm, self->bound_for, &zone);
    if (status == TYD_OK) status = make_body(ctx, self, zone, &body);
    if (status == TYD_OK) status = arrive(ctx, self, zone, body);
    return recover(ctx, self, status);
}

/* A client that has moved may have missed pushes meanwhile, so it is shown everything again. */
static tyd_status on_logged_in(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    pilot *self = state;
    if (self->birth) return recover(ctx, self, unless_gone(show_zone(ctx, self)));
    bool is_back = *(const bool *)msg->body.data;
    if (!is_back) remember_place(ctx, entrance(ctx));
    tyd_timer_def beat = {
        .every = REMEMBER_PERIOD, .opcode = OP_REMEMBER_BODY, .label = "remember"};
    tyd_timer_cancel(ctx, self->remembering);
    tyd_status status = tyd_timer_start(ctx, &beat, &self->remembering);
    return status == TYD_OK ? enter(ctx, self, msg) : recover(ctx, self, status);
}

/* A player has the same id each time that it starts, so a body that is made late would take a later
 * one for its own. */
static tyd_status on_body_started(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    pilot *self = state;
    if (*(const uint64_t *)msg->body.data != self->birth)
        return unless_gone(tyd_stop(ctx, msg->sender));
    self->newest = msg->sender;
    return TYD_OK;
}

/* Events of an earlier body may still be in the mailbox. */
static bool is_of_own_body(const pilot *self, const tyd_msg *event) {
    return event->tag == self->followed.bits;
}

/* Its zone has stopped, with its node, or as another node has opened one of that name too. */
static tyd_status on_stranded(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    const tyd_unit_event *event = msg->body.data;
    if (!is_of_own_body(state, msg)) return TYD_OK;
    remember_place(ctx, event->position);
    return unless_gone(tyd_stop(ctx, event->unit));
}

static tyd_status on_body_ends(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    return is_of_own_body(state, msg) ? remember(ctx, msg->body.data) : TYD_OK;
}

static tyd_status on_body_gone(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    return recover(ctx, state, TYD_STOPPED);
}

static tyd_status move(tyd_ctx *ctx, void *state, const MoveRequest *request) {
    player *who = player_of(ctx);
    TYD_TRY(player_may_act(ctx, who));
    return refuse_if_away(combat_move_call(ctx, who->body, request));
}

static tyd_status attack(tyd_ctx *ctx, void *state, const AttackRequest *request) {
    player *who = player_of(ctx);
    TYD_TRY(player_may_act(ctx, who));
    return refuse_if_away(combat_attack_call(ctx, who->body, request));
}

static tyd_status cast(tyd_ctx *ctx, void *state, const CastRequest *request) {
    player *who = player_of(ctx);
    TYD_TRY(player_may_act(ctx, who));
    return refuse_if_away(combat_cast_call(ctx, who->body, request));
}

static tyd_status travel(tyd_ctx *ctx, void *state, const TravelRequest *request) {
    pilot *self = state;
    player *who = player_of(ctx);
    TYD_TRY(player_may_act(ctx, who));
    const portal *row = portal_at(ctx, request->portal);
    if (!row || strcasecmp(row->zone, self->zone) != 0) return REFUSAL__NOT_THERE;
    passage way = {.portal = (tyd_point){row->x, row->y}};
    row_name_set(self->bound_for, row->leads_to);
    TYD_TRY(refuse_if_away(zone_open(ctx, who->realm, self->bound_for, &way.zone)));
    TYD_TRY(remember_body(ctx));
    tyd_status status = tyd_call(ctx, who->body, OP_ENTER_PORTAL, TYD_BODY(way), NULL);
    if (status == TYD_TIMEOUT) return recover(ctx, self, status); /* it may be in either zone */
    TYD_TRY(refuse_if_away(status));

    /* On another core the body has a new id, so it gets no commands until an event gives that. */
    self->next_zone = way.zone;
    who->body.bits = 0;
    return TYD_OK;
}

static tyd_status on_passed(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    pilot *self = state;
    const tyd_unit_event *event = msg->body.data;
    if (!is_of_own_body(self, msg)) return TYD_OK;
    tyd_metric_add(ctx, METRIC_PASSAGES, 1);
    remember_place(ctx, entrance(ctx));
    return recover(ctx, self, arrive(ctx, self, self->next_zone, event->other));
}

static tyd_status on_barred(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    const tyd_unit_event *event = msg->body.data;
    if (!is_of_own_body(state, msg)) return TYD_OK;
    player_of(ctx)->body = event->unit;
    return unless_away((tyd_status)event->amount);
}

static tyd_status start(tyd_ctx *ctx, void *state) {
    return tyd_subscribe(ctx, own_topic(ctx, EVENT_LOGGED_IN), OP_LOGGED_IN);
}

/* The body is still there: it waits for its player to go, and shutdown stops players first. */
static void stop(tyd_ctx *ctx, void *state) {
    tyd_status status = remember_body(ctx);
    if (status != TYD_OK)
        tyd_log(ctx, TYD_LOG_WARNING, "the body is not saved: %s", tyd_status_text(status));
}

static tyd_status bequeath(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    Remembered *own = tyd_saved(ctx);
    TYD_TRY(tyd_reply(ctx, msg, tyd_bytes_of(own->body.data, own->body.len)));
    own->body.len = 0;
    return TYD_OK;
}

/* One who has played keeps its own. */
static tyd_status inherit(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    Remembered *own = tyd_saved(ctx);
    bool has_played = own->body.len > 0 || player_of(ctx)->client.bits;
    return answer(ctx, msg, has_played ? TYD_OK : tyd_set_bytes(ctx, &own->body, msg->body));
}

/* Store format 1 has a body_save. */
static tyd_status migrate(tyd_ctx *ctx, void *state, const tyd_migration *old) {
    const body_save *was = old->state.data;
    Remembered *own = state;
    if (old->cause != TYD_FROM_STRUCT || old->state.size != sizeof *was ||
        was->size > BODY_SAVE_MAX)
        return TYD_UNSUPPORTED;
    return tyd_set_bytes(ctx, &own->body, tyd_bytes_of(was->bytes, was->size));
}

const tyd_actor_def pilot_actor = {
    .extends = PLAYER_TYPE,
    .extends_version = PLAYER_VERSION,
    .state_size = sizeof(pilot),
    .state_room = sizeof(pilot) + ROOM_TO_GROW,
    .saved = &remembered__descriptor,
    .lazy = TYD_LAZY("body", "x", "y"),
    .extends_saved = &profile__descriptor,
    .on_migrate = migrate,
    .on_start = start,
    .on_stop = stop,
    .stop_awaits = true,
    .handlers = TYD_HANDLERS(
        {COMBAT_MOVE(move), COMMAND, .awaits = true},
        {COMBAT_ATTACK(attack), COMMAND, .awaits = true},
        {COMBAT_CAST(cast), COMMAND, .awaits = true},
        {COMBAT_TRAVEL(travel), COMMAND, .awaits = true},
        {.opcode = OP_LOGGED_IN, .fn = on_logged_in, .awaits = true, .size = sizeof(bool)},
        {.opcode = OP_ENTER, .fn = enter, .awaits = true},
        {.opcode = OP_BODY_ENDS, .fn = on_body_ends, .size = sizeof(memory)},
        {.opcode = OP_BEQUEATH_BODY, .fn = bequeath}, {.opcode = OP_INHERIT_BODY, .fn = inherit},
        {.opcode = OP_BODY_GONE, .fn = on_body_gone},
        {.opcode = OP_STRANDED, .fn = on_stranded, .min_size = sizeof(tyd_unit_event)},
        {.opcode = OP_BODY_STARTED, .fn = on_body_started, .size = sizeof(uint64_t)},
        {.opcode = OP_REMEMBER_BODY, .fn = on_remember, .awaits = true},
        {.opcode = OP_PASSED, .fn = on_passed, .awaits = true, .min_size = sizeof(tyd_unit_event)},
        {.opcode = OP_BARRED, .fn = on_barred, .min_size = sizeof(tyd_unit_event)}),
};

/* Combat's part of the player. It passes the client's commands to the body, which may be on another
 * core, and follows the body from zone to zone.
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
} pilot;

static tyd_status push_skills(tyd_ctx *ctx, const player *who) {
    Skills all = SKILLS__INIT;
    const skill *each;
    for (size_t i = 0; (each = skill_at(ctx, i)); i++) {
        Skill *shown = TYD_APPEND(ctx, &all, skills);
        if (!shown) return TYD_NO_MEMORY;
        shown->name = (char *)each->name;
        shown->cooldown_ms = (uint32_t)(each->cooldown / TYD_MS(1));
        shown->range = (float)each->range;
        shown->radius = (float)each->radius;
    }
    return skills_push(ctx, who->client, &all);
}

static tyd_status push_zone(tyd_ctx *ctx, pilot *self, const player *who) {
    Zone zone = ZONE__INIT;
    zone.name = self->zone;
    zone.body = who->body.bits;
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
    return zone_push(ctx, who->client, &zone);
}

static tyd_status follow(tyd_ctx *ctx, pilot *self, tyd_actor body) {
    tyd_unsubscribe(ctx, tyd_topic_of(TYD_UNIT_PASSED, self->followed.bits));
    tyd_unsubscribe(ctx, tyd_topic_of(TYD_UNIT_BARRED, self->followed.bits));
    self->followed = body;
    TYD_TRY(tyd_subscribe(ctx, tyd_topic_of(TYD_UNIT_PASSED, body.bits), OP_PASSED));
    return tyd_subscribe(ctx, tyd_topic_of(TYD_UNIT_BARRED, body.bits), OP_BARRED);
}

/* The client joins the group before it is shown the scene, so that it misses nothing between. The
 * zone's pushes take another way to the client's core, so the drain keeps them behind these. That
 * sends them, as the profile's zone is lazy, and so they have no commit to wait for. */
static tyd_status arrive(tyd_ctx *ctx, pilot *self, tyd_actor zone, tyd_actor body) {
    player *who = player_of(ctx);
    tyd_group_leave(ctx, tyd_group_of(GROUP_ZONE, who->zone.bits), who->client);
    Profile *profile = tyd_extended_saved(ctx);
    TYD_TRY(tyd_set_text(ctx, &profile->zone, tyd_text(self->bound_for)));
    row_name_set(self->zone, self->bound_for);
    who->zone = zone;
    who->body = body;
    tyd_status status = follow(ctx, self, body);
    if (status == TYD_OK) status = push_skills(ctx, who);
    if (status == TYD_OK) status = push_zone(ctx, self, who);
    if (status == TYD_OK)
        status = tyd_group_join(ctx, tyd_group_of(GROUP_ZONE, zone.bits), who->client);
    if (status == TYD_OK) status = tyd_drain(ctx, who->visitor, 0);
    if (status == TYD_OK) status = tyd_send(ctx, zone, OP_SHOW_SCENE, TYD_BODY(who->client));
    if (status == TYD_OK) status = tyd_publish(ctx, own_topic(ctx, EVENT_ARRIVED), TYD_NO_BODY);
    return unless_gone(status);
}

/* A body that is between zones, or has been stopped, is remembered as it last was. */
static tyd_status remember_body(tyd_ctx *ctx) {
    tyd_actor body = player_of(ctx)->body;
    if (!body.bits) return TYD_OK;
    tyd_bytes save;
    tyd_status status = tyd_call(ctx, body, TYD_OP_SAVE_UNIT, TYD_NO_BODY, &save);
    if (status != TYD_OK) return unless_gone(status);
    Remembered *own = tyd_saved(ctx);
    return save.size <= BODY_SAVE_MAX ? tyd_set_bytes(ctx, &own->body, save) : TYD_BAD_SIZE;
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

/* An error drops the pushes and subscriptions of an arrival, so the client can't play on. */
static tyd_status kick_on_fault(tyd_ctx *ctx, tyd_status status) {
    if (status != TYD_OK) tyd_client_kick(ctx, player_of(ctx)->client, status);
    return status;
}

static tyd_status make_body(tyd_ctx *ctx, tyd_actor zone, tyd_actor *body) {
    const player *who = player_of(ctx);
    const Remembered *own = tyd_saved(ctx);
    if (own->body.len > BODY_SAVE_MAX) return TYD_BAD_SIZE;
    birth order = {.fighter = {.player = tyd_self(ctx), .visitor = who->visitor},
                   .save.size = (uint32_t)own->body.len};
    if (order.save.size > 0) memcpy(order.save.bytes, own->body.data, order.save.size);
    memcpy(order.fighter.name, who->name, sizeof who->name);
    tyd_bytes reply;
    TYD_TRY(tyd_call(ctx, zone, OP_MAKE_BODY, TYD_BODY(order), &reply));
    *body = *(const tyd_actor *)reply.data;
    return TYD_OK;
}

static tyd_status on_logged_in(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    pilot *self = state;
    row_name_set(self->bound_for, first_zone(ctx));
    tyd_timer_def beat = {
        .every = REMEMBER_PERIOD, .opcode = OP_REMEMBER_BODY, .label = "remember"};
    tyd_actor zone, body;
    tyd_status status = zone_open(ctx, player_of(ctx)->realm, self->bound_for, &zone);
    if (status == TYD_OK) status = make_body(ctx, zone, &body);
    if (status == TYD_OK) status = arrive(ctx, self, zone, body);
    if (status == TYD_OK) status = tyd_timer_start(ctx, &beat, NULL);
    return kick_on_fault(ctx, status);
}

/* A player has the same id for each client, so a body that is made late would take a later client's
 * player for its own. */
static tyd_status on_body_started(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    const tyd_actor *visitor = msg->body.data;
    if (visitor->bits == player_of(ctx)->visitor.bits) return TYD_OK;
    return unless_gone(tyd_stop(ctx, msg->sender));
}

/* A client can't play on once its body has been stopped. */
static tyd_status kick_if_bodiless(tyd_ctx *ctx, tyd_status status) {
    if (status == TYD_NOT_FOUND) tyd_client_kick(ctx, player_of(ctx)->client, status);
    return status;
}

static tyd_status move(tyd_ctx *ctx, void *state, const MoveRequest *request) {
    player *who = player_of(ctx);
    TYD_TRY(player_may_act(ctx, who));
    return kick_if_bodiless(ctx, combat_move_call(ctx, who->body, request));
}

static tyd_status attack(tyd_ctx *ctx, void *state, const AttackRequest *request) {
    player *who = player_of(ctx);
    TYD_TRY(player_may_act(ctx, who));
    return kick_if_bodiless(ctx, combat_attack_call(ctx, who->body, request));
}

static tyd_status cast(tyd_ctx *ctx, void *state, const CastRequest *request) {
    player *who = player_of(ctx);
    TYD_TRY(player_may_act(ctx, who));
    return kick_if_bodiless(ctx, combat_cast_call(ctx, who->body, request));
}

static tyd_status travel(tyd_ctx *ctx, void *state, const TravelRequest *request) {
    pilot *self = state;
    player *who = player_of(ctx);
    TYD_TRY(player_may_act(ctx, who));
    const portal *row = portal_at(ctx, request->portal);
    if (!row || strcasecmp(row->zone, self->zone) != 0) return REFUSAL__NOT_THERE;
    passage way = {.portal = (tyd_point){row->x, row->y}};
    row_name_set(self->bound_for, row->leads_to);
    TYD_TRY(zone_open(ctx, who->realm, self->bound_for, &way.zone));
    TYD_TRY(remember_body(ctx));
    TYD_TRY(tyd_call(ctx, who->body, OP_ENTER_PORTAL, TYD_BODY(way), NULL));

    /* On another core the body has a new id, so it gets no commands until an event gives that. */
    self->next_zone = way.zone;
    who->body.bits = 0;
    return TYD_OK;
}

static tyd_status on_passed(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    pilot *self = state;
    const tyd_unit_event *event = msg->body.data;
    tyd_metric_add(ctx, METRIC_PASSAGES, 1);
    return kick_on_fault(ctx, arrive(ctx, self, self->next_zone, event->other));
}

static tyd_status on_barred(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    const tyd_unit_event *event = msg->body.data;
    player_of(ctx)->body = event->unit;
    return (tyd_status)event->amount;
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
    .lazy = TYD_LAZY("body"),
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
        {.opcode = OP_LOGGED_IN, .fn = on_logged_in, .awaits = true},
        {.opcode = OP_BODY_STARTED, .fn = on_body_started, .size = sizeof(tyd_actor)},
        {.opcode = OP_REMEMBER_BODY, .fn = on_remember, .awaits = true},
        {.opcode = OP_PASSED, .fn = on_passed, .awaits = true, .min_size = sizeof(tyd_unit_event)},
        {.opcode = OP_BARRED, .fn = on_barred, .min_size = sizeof(tyd_unit_event)}),
};

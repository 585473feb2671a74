/* Combat's part of the player. It passes the client's commands to the body, which may be on another
 * core, and follows the body from zone to zone.
 *
 * Each command is a call, which holds the mailbox. So a client has one under way at a time, and
 * however fast it sends, it fills no queue but its own. */
#include <strings.h>

#include "combat.h"

typedef struct {
    tyd_actor followed; /* the body, even while it travels */
    row_name bound_for;
    tyd_actor next_zone;
} pilot;

static tyd_status push_skills(tyd_ctx *ctx, const player *who) {
    uint8_t room[SKILLS_MAX * (sizeof(row_name) + 16)];
    tyd_writer out = tyd_writer_of(room, sizeof room);
    const skill *each;
    for (size_t i = 0; (each = skill_at(ctx, i)); i++) {
        tyd_write_text(&out, each->name);
        tyd_write_u32(&out, (uint32_t)(each->cooldown / TYD_MS(1)));
        tyd_write_f32(&out, (float)number_of(each->range));
        tyd_write_f32(&out, (float)number_of(each->radius));
    }
    return tyd_client_push(ctx, who->client, PUSH_SKILLS, tyd_written(&out));
}

static tyd_status push_zone(tyd_ctx *ctx, const player *who) {
    uint8_t room[(1 + PORTALS_MAX) * (sizeof(row_name) + 16)];
    tyd_writer out = tyd_writer_of(room, sizeof room);
    tyd_write_u64(&out, who->body.bits);
    tyd_write_text(&out, who->profile.zone);
    const portal *each;
    for (size_t i = 0; (each = portal_at(ctx, i)); i++) {
        if (strcasecmp(each->zone, who->profile.zone) != 0) continue;
        tyd_write_u8(&out, (uint8_t)i);
        tyd_write_text(&out, each->leads_to);
        write_point(&out, point_of(each->x, each->y));
    }
    return tyd_client_push(ctx, who->client, PUSH_ZONE, tyd_written(&out));
}

static tyd_status follow(tyd_ctx *ctx, pilot *self, tyd_actor body) {
    tyd_unsubscribe(ctx, tyd_topic_of(TYD_UNIT_PASSED, self->followed.bits));
    tyd_unsubscribe(ctx, tyd_topic_of(TYD_UNIT_BARRED, self->followed.bits));
    self->followed = body;
    tyd_status status = tyd_subscribe(ctx, tyd_topic_of(TYD_UNIT_PASSED, body.bits), OP_PASSED);
    if (status != TYD_OK) return status;
    return tyd_subscribe(ctx, tyd_topic_of(TYD_UNIT_BARRED, body.bits), OP_BARRED);
}

/* The client joins the group before it is shown the scene, so that it misses nothing between. */
static tyd_status arrive(tyd_ctx *ctx, pilot *self, tyd_actor zone, tyd_actor body) {
    player *who = player_of(ctx);
    tyd_group_leave(ctx, tyd_group_of(GROUP_ZONE, who->zone.bits), who->client);
    row_name_set(who->profile.zone, self->bound_for);
    who->zone = zone;
    who->body = body;
    tyd_status status = follow(ctx, self, body);
    if (status == TYD_OK) status = push_skills(ctx, who);
    if (status == TYD_OK) status = push_zone(ctx, who);
    if (status == TYD_OK)
        status = tyd_group_join(ctx, tyd_group_of(GROUP_ZONE, zone.bits), who->client);
    if (status == TYD_OK) status = tyd_send(ctx, zone, OP_SHOW_SCENE, TYD_BODY(who->client));
    if (status == TYD_OK) status = tyd_publish(ctx, own_topic(ctx, EVENT_ARRIVED), TYD_NO_BODY);
    return unless_gone(status);
}

/* Everyone starts in the table's first zone. One who can't have a body can't play. */
static tyd_status on_logged_in(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    pilot *self = state;
    const player *who = player_of(ctx);
    const char *first = tyd_table_key(tyd_table_get(ctx, "zones"), 0);
    row_name_set(self->bound_for, first ? first : "");
    fighter newborn = {.player = tyd_self(ctx)};
    memcpy(newborn.name, who->profile.name, sizeof newborn.name);

    tyd_actor zone;
    tyd_bytes body;
    tyd_status status = zone_open(ctx, who->realm, self->bound_for, &zone);
    if (status == TYD_OK) status = tyd_call(ctx, zone, OP_MAKE_BODY, TYD_BODY(newborn), &body);
    if (status == TYD_OK) status = arrive(ctx, self, zone, *(const tyd_actor *)body.data);
    if (status != TYD_OK) tyd_client_kick(ctx, who->client, status);
    return status;
}

static tyd_status command(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    player *who = player_of(ctx);
    tyd_status status = player_may_act(ctx, who);
    if (status == TYD_OK) status = tyd_call(ctx, who->body, msg->opcode, msg->body, NULL);
    if (status == TYD_NOT_FOUND)
        tyd_client_kick(ctx, who->client, status); /* its body was stopped */
    return answer(ctx, msg, status);
}

static tyd_status take_portal(tyd_ctx *ctx, pilot *self, player *who, const portal *row) {
    if (!row || strcasecmp(row->zone, who->profile.zone) != 0) return REFUSED_NOT_THERE;
    passage way = {.portal = point_of(row->x, row->y)};
    row_name_set(self->bound_for, row->leads_to);
    tyd_status status = zone_open(ctx, who->realm, self->bound_for, &way.zone);
    if (status == TYD_OK) status = tyd_call(ctx, who->body, OP_ENTER_PORTAL, TYD_BODY(way), NULL);
    if (status != TYD_OK) return status;

    /* On another core the body has a new id, so it gets no commands until an event gives that. */
    self->next_zone = way.zone;
    who->body.bits = 0;
    return TYD_OK;
}

static tyd_status travel(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    player *who = player_of(ctx);
    tyd_reader body = tyd_reader_of(msg->body);
    tyd_status status = player_may_act(ctx, who);
    if (status == TYD_OK) status = take_portal(ctx, state, who, portal_at(ctx, tyd_read_u8(&body)));
    return answer(ctx, msg, status);
}

static tyd_status on_passed(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    pilot *self = state;
    const tyd_unit_event *event = msg->body.data;
    tyd_metric_add(ctx, METRIC_PASSAGES, 1);
    return arrive(ctx, self, self->next_zone, event->other);
}

static tyd_status on_barred(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    const tyd_unit_event *event = msg->body.data;
    player_of(ctx)->body = event->unit;
    return (tyd_status)event->amount;
}

static tyd_status start(tyd_ctx *ctx, void *state) {
    return tyd_subscribe(ctx, own_topic(ctx, EVENT_LOGGED_IN), OP_LOGGED_IN);
}

#define COMMAND(code, handler, bytes) \
    { .opcode = (code), .fn = (handler), .from_client = true, .awaits = true, .size = (bytes) }

const tyd_actor_def pilot_actor = {
    .extends = PLAYER_TYPE,
    .state_size = sizeof(pilot),
    .on_start = start,
    .handlers = TYD_HANDLERS(
        COMMAND(OP_MOVE, command, 8), COMMAND(OP_ATTACK, command, 8), COMMAND(OP_CAST, command, 9),
        COMMAND(OP_TRAVEL, travel, 1), {.opcode = OP_LOGGED_IN, .fn = on_logged_in, .awaits = true},
        {.opcode = OP_PASSED, .fn = on_passed, .min_size = sizeof(tyd_unit_event)},
        {.opcode = OP_BARRED, .fn = on_barred, .min_size = sizeof(tyd_unit_event)}),
};

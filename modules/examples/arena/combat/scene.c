/* What a zone's players see. It extends the zone, hears its units' events, and turns them into
 * news, which is written once and broadcast in batches. */
#include "combat.h"

#define NEWS_DELAY TYD_MS(50)

enum { PLAYER_SIGHT = 16 }; /* monsters this near are awake */
enum { BUFFS_SHOWN = 8, UNITS_MAX = ZONE_MONSTERS_MAX + 2 * REALM_SEATS };
enum { NEWS_ROOM = 4096, EVENT_NEWS_MAX = 1024 }; /* bytes: in a batch, and from one event */

typedef struct {
    tyd_writer news;
    uint8_t room[NEWS_ROOM];
    bool is_due; /* a timer will send the news */
} scene;

/* NULL unless the actor is a unit on this core that has started. */
static const fighter *fighter_of(tyd_ctx *ctx, tyd_actor actor) {
    return tyd_unit_of(ctx, actor) ? tyd_state_of(ctx, actor) : NULL;
}

static void write_buffs(tyd_ctx *ctx, tyd_writer *out, const tyd_unit *unit) {
    tyd_buff buffs[BUFFS_SHOWN];
    uint8_t count = 0;
    while (count < BUFFS_SHOWN && tyd_unit_buff(ctx, unit, count, &buffs[count]) == TYD_OK) count++;
    tyd_write_u8(out, count);
    for (const tyd_buff *each = buffs; each < buffs + count; each++) {
        tyd_write_text(out, each->name);
        tyd_write_u16(out, (uint16_t)each->stacks);
        tyd_write_u32(out,
                      each->remaining == TYD_FOREVER ? 0 : (uint32_t)(each->remaining / TYD_MS(1)));
    }
}

/* The unit as it is now, whatever has happened to it. So a record never needs an earlier one. */
static void write_unit(tyd_ctx *ctx, tyd_writer *out, tyd_actor id) {
    const tyd_unit *unit = tyd_unit_of(ctx, id);
    const fighter *person = fighter_of(ctx, id);
    bool is_here = person && tyd_unit_zone(unit).bits == tyd_self(ctx).bits;
    tyd_write_u8(out, is_here ? NEWS_UNIT : NEWS_GONE);
    tyd_write_u64(out, id.bits);
    if (!is_here) return;

    const tyd_monster_row *monster = tyd_monster_row_of(unit);
    bool is_held = tyd_unit_has_tag(unit, "stun") || tyd_unit_has_tag(unit, "root");
    tyd_write_text(out, monster ? monster->name : person->name);
    tyd_write_text(out, monster ? tyd_monster_state(unit) : "");
    write_point(out, tyd_unit_position(ctx, unit));
    write_point(out, tyd_unit_heading_for(unit));
    tyd_write_f32(out, is_held ? 0 : (float)tyd_fixed_to_double(tyd_unit_stat(unit, "speed")));
    tyd_write_u32(out, (uint32_t)tyd_unit_hp(unit));
    tyd_write_u32(out, (uint32_t)(tyd_unit_stat(unit, "max_hp") / TYD_FIXED(1)));
    write_buffs(ctx, out, unit);
}

static void write_blow(tyd_writer *out, const tyd_unit_event *event, int64_t hp_change) {
    tyd_write_u8(out, NEWS_BLOW);
    tyd_write_u64(out, event->other.bits);
    tyd_write_u64(out, event->unit.bits);
    tyd_write_i32(out, (int32_t)hp_change);
}

static void write_cast(tyd_writer *out, const tyd_unit_event *event) {
    tyd_write_u8(out, NEWS_CAST);
    tyd_write_u64(out, event->unit.bits);
    tyd_write_u64(out, event->other.bits);
    tyd_write_text(out, event->name);
}

static tyd_status send_news(tyd_ctx *ctx, scene *self) {
    tyd_bytes batch = tyd_written(&self->news);
    self->news = tyd_writer_of(self->room, sizeof self->room);
    tyd_group watchers = tyd_group_of(GROUP_ZONE, tyd_self(ctx).bits);
    return batch.size > 0 ? tyd_group_broadcast(ctx, watchers, PUSH_NEWS, batch) : TYD_OK;
}

/* The first news starts a timer, so a zone where nothing happens has none. */
static tyd_status send_news_soon(tyd_ctx *ctx, scene *self) {
    if (self->news.size > NEWS_ROOM - EVENT_NEWS_MAX) return send_news(ctx, self);
    if (self->is_due) return TYD_OK;
    tyd_timer_def def = {.after = NEWS_DELAY, .opcode = OP_SEND_NEWS, .label = "news"};
    TYD_TRY(tyd_timer_start(ctx, &def, NULL));
    self->is_due = true;
    return TYD_OK;
}

static tyd_status on_news_due(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    scene *self = state;
    self->is_due = false;
    return send_news(ctx, self);
}

static void credit_kill(tyd_ctx *ctx, const tyd_unit_event *death) {
    const fighter *killer = fighter_of(ctx, death->other);
    if (!killer || !killer->player.bits) return;
    tyd_metric_add(ctx, METRIC_KILLS, 1);
    tyd_publish(ctx, tyd_topic_of(EVENT_KILLED, killer->player.bits), TYD_NO_BODY);
}

static tyd_status on_unit_event(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    scene *self = state;
    const tyd_unit_event *event = msg->body.data;
    write_unit(ctx, &self->news, event->unit);
    switch (event->event) {
    case TYD_UNIT_DAMAGED: write_blow(&self->news, event, -event->amount); break;
    case TYD_UNIT_HEALED: write_blow(&self->news, event, event->amount); break;
    case TYD_UNIT_DIED: credit_kill(ctx, event); break;
    case TYD_MONSTER_CAST:
    case EVENT_CAST: write_cast(&self->news, event); break;
    default: break;
    }
    return send_news_soon(ctx, self);
}

static tyd_status show_sender(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    scene *self = state;
    write_unit(ctx, &self->news, msg->sender);
    return send_news_soon(ctx, self);
}

/* The news that waits goes first, as it is older than what the newcomer is shown. */
static tyd_status show_scene(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    const tyd_client *client = msg->body.data;
    tyd_actor units[UNITS_MAX];
    size_t count = tyd_zone_units_near(ctx, tyd_self(ctx), TYD_EVERYONE, (tyd_point){0, 0},
                                       2 * ZONE_HALF_SIZE, units, UNITS_MAX);
    tyd_status status = send_news(ctx, state);
    for (size_t i = 0; i < count && i < UNITS_MAX && status == TYD_OK; i++) {
        uint8_t room[EVENT_NEWS_MAX];
        tyd_writer out = tyd_writer_of(room, sizeof room);
        write_unit(ctx, &out, units[i]);
        status = tyd_client_push(ctx, *client, PUSH_NEWS, tyd_written(&out));
    }
    return unless_gone(status);
}

/* The zone does this, since a player on another core can't tell whether the zone has started. */
static tyd_status make_body(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    const birth *order = msg->body.data;
    tyd_unit_def def = {.zone = tyd_self(ctx),
                        .at = entrance(ctx),
                        .sight = PLAYER_SIGHT,
                        .saved = {order->save.bytes, order->save.size},
                        .argument = TYD_BODY(order->fighter)};
    tyd_actor body;
    TYD_TRY(tyd_unit_spawn(ctx, &def, &body));
    return tyd_reply(ctx, msg, TYD_BODY(body));
}

static tyd_status start(tyd_ctx *ctx, void *state) {
    static const uint16_t shown[] = {
        TYD_UNIT_MOVED,   TYD_UNIT_DAMAGED, TYD_UNIT_HEALED,   TYD_UNIT_DIED,
        TYD_UNIT_REVIVED, TYD_STAT_CHANGED, TYD_BUFF_APPLIED,  TYD_BUFF_SHRANK,
        TYD_BUFF_ENDED,   TYD_MONSTER_CAST, TYD_MONSTER_STATE, EVENT_CAST,
    };
    scene *self = state;
    self->news = tyd_writer_of(self->room, sizeof self->room);
    for (size_t i = 0; i < sizeof shown / sizeof *shown; i++)
        TYD_TRY(tyd_subscribe(ctx, own_topic(ctx, shown[i]), OP_UNIT_EVENT));
    return TYD_OK;
}

const tyd_actor_def scene_actor = {
    .extends = TYD_ZONE_TYPE,
    .state_size = sizeof(scene),
    .on_start = start,
    .handlers = TYD_HANDLERS(
        {.opcode = OP_MAKE_BODY, .fn = make_body, .size = sizeof(birth)},
        {.opcode = OP_SHOW_SCENE, .fn = show_scene, .size = sizeof(tyd_client)},
        {.opcode = OP_SHOW_SENDER, .fn = show_sender},
        {.opcode = OP_UNIT_EVENT, .fn = on_unit_event, .min_size = sizeof(tyd_unit_event)},
        {.opcode = OP_SEND_NEWS, .fn = on_news_due}),
};

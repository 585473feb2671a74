/* What a zone's players see. It extends the zone, hears its units' events, and turns them into
 * news, which is gathered for a moment, encoded once, and broadcast. */
#include "combat.h"

#define NEWS_DELAY TYD_MS(50)

enum { PLAYER_SIGHT = 16 }; /* monsters this near are awake */
enum { BUFFS_SHOWN = 8, UNITS_MAX = ZONE_MONSTERS_MAX + 2 * LIMIT__REALM_SEATS };
enum { BATCH_MAX = 32 }; /* units, and deeds, in one push */

/* A cast, or with no name, a blow. */
typedef struct {
    tyd_actor source;
    tyd_actor target;
    int32_t hp_change;
    row_name name;
} deed;

/* The news that waits. However often a unit has changed, it is shown once, as it is by then. */
typedef struct {
    tyd_actor changed[BATCH_MAX];
    size_t changed_count;
    deed deeds[BATCH_MAX];
    size_t deed_count;
    bool is_due; /* a timer will send it */
} scene;

/* NULL unless the actor is a unit on this core that has started. */
static const fighter *fighter_of(tyd_ctx *ctx, tyd_actor actor) {
    return tyd_unit_of(ctx, actor) ? tyd_state_of(ctx, actor) : NULL;
}

static tyd_status add_buffs(tyd_ctx *ctx, Unit *shown, const tyd_unit *unit) {
    tyd_buff each;
    for (size_t i = 0; i < BUFFS_SHOWN && tyd_unit_buff(ctx, unit, i, &each) == TYD_OK; i++) {
        Buff *buff = TYD_APPEND(ctx, shown, buffs);
        if (!buff) return TYD_NO_MEMORY;
        buff->name = (char *)each.name;
        buff->stacks = each.stacks;
        buff->left_ms = each.remaining == TYD_FOREVER ? 0 : (uint32_t)(each.remaining / TYD_MS(1));
    }
    return TYD_OK;
}

static tyd_status add_unit(tyd_ctx *ctx, News *news, tyd_actor id) {
    const tyd_unit *unit = tyd_unit_of(ctx, id);
    const fighter *person = fighter_of(ctx, id);
    Unit *shown = TYD_APPEND(ctx, news, units);
    if (!shown) return TYD_NO_MEMORY;
    shown->id = id.bits;
    shown->is_gone = !person || tyd_unit_zone(unit).bits != tyd_self(ctx).bits;
    if (shown->is_gone) return TYD_OK;

    const tyd_monster_row *monster = tyd_monster_row_of(unit);
    tyd_point at = tyd_unit_position(ctx, unit), to = tyd_unit_heading_for(unit);
    bool is_held = tyd_unit_has_tag(unit, "stun") || tyd_unit_has_tag(unit, "root");
    shown->name = (char *)(monster ? monster->name : person->name);
    shown->state = (char *)(monster ? tyd_monster_state(unit) : "");
    shown->x = (float)at.x;
    shown->y = (float)at.y;
    shown->to_x = (float)to.x;
    shown->to_y = (float)to.y;
    shown->speed = is_held ? 0 : (float)tyd_fixed_to_double(tyd_unit_stat(unit, "speed"));
    shown->hp = (uint32_t)tyd_unit_hp(unit);
    shown->max_hp = (uint32_t)(tyd_unit_stat(unit, "max_hp") / TYD_FIXED(1));
    return add_buffs(ctx, shown, unit);
}

static tyd_status add_blow(tyd_ctx *ctx, News *news, const deed *done) {
    Blow *blow = TYD_APPEND(ctx, news, blows);
    if (!blow) return TYD_NO_MEMORY;
    blow->source = done->source.bits;
    blow->target = done->target.bits;
    blow->hp_change = done->hp_change;
    return TYD_OK;
}

static tyd_status add_cast(tyd_ctx *ctx, News *news, deed *done) {
    Cast *cast = TYD_APPEND(ctx, news, casts);
    if (!cast) return TYD_NO_MEMORY;
    cast->caster = done->source.bits;
    cast->target = done->target.bits;
    cast->name = done->name;
    return TYD_OK;
}

static tyd_status send_news(tyd_ctx *ctx, scene *self) {
    size_t units = self->changed_count, deeds = self->deed_count;
    if (units == 0) return TYD_OK;
    self->changed_count = self->deed_count = 0;
    News news = NEWS__INIT;
    for (size_t i = 0; i < units; i++) TYD_TRY(add_unit(ctx, &news, self->changed[i]));
    for (deed *each = self->deeds; each < self->deeds + deeds; each++)
        TYD_TRY(each->name[0] ? add_cast(ctx, &news, each) : add_blow(ctx, &news, each));
    return news_broadcast(ctx, tyd_group_of(GROUP_ZONE, tyd_self(ctx).bits), &news);
}

/* The first news starts a timer, so a zone where nothing happens has none. */
static tyd_status show_soon(tyd_ctx *ctx, scene *self, tyd_actor unit) {
    size_t place = 0;
    while (place < self->changed_count && self->changed[place].bits != unit.bits) place++;
    if (place == self->changed_count) self->changed[self->changed_count++] = unit;
    if (self->changed_count == BATCH_MAX || self->deed_count == BATCH_MAX)
        return send_news(ctx, self);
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

static void note_blow(scene *self, const tyd_unit_event *event, int64_t hp_change) {
    self->deeds[self->deed_count++] = (deed){event->other, event->unit, (int32_t)hp_change, ""};
}

static void note_cast(scene *self, const tyd_unit_event *event) {
    deed *cast = &self->deeds[self->deed_count++];
    *cast = (deed){.source = event->unit, .target = event->other.bits ? event->other : event->unit};
    memcpy(cast->name, event->name, sizeof cast->name);
}

static tyd_status on_unit_event(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    const tyd_unit_event *event = msg->body.data;
    switch (event->event) {
    case TYD_UNIT_DAMAGED: note_blow(state, event, -event->amount); break;
    case TYD_UNIT_HEALED: note_blow(state, event, event->amount); break;
    case TYD_UNIT_DIED: credit_kill(ctx, event); break;
    case TYD_MONSTER_CAST:
    case TYD_SKILL_LANDED: note_cast(state, event); break;
    default: break;
    }
    return show_soon(ctx, state, event->unit);
}

static tyd_status show_sender(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    return show_soon(ctx, state, msg->sender);
}

static tyd_status show_scene(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    const tyd_client *client = msg->body.data;
    tyd_actor units[UNITS_MAX];
    size_t count = tyd_zone_units_near(ctx, tyd_self(ctx), TYD_EVERYONE, (tyd_point){0, 0},
                                       2 * LIMIT__ZONE_HALF_SIZE, units, UNITS_MAX);
    tyd_status status = TYD_OK;
    for (size_t i = 0; i < count && i < UNITS_MAX && status == TYD_OK; i++) {
        News news = NEWS__INIT;
        TYD_TRY(add_unit(ctx, &news, units[i]));
        status = news_push(ctx, *client, &news);
    }
    return unless_gone(status);
}

/* The zone does this, since a player on another core can't tell whether the zone has started. */
static tyd_status make_body(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    const birth *order = msg->body.data;
    tyd_unit_def def = {.zone = tyd_self(ctx),
                        .at = order->at,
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
        TYD_BUFF_ENDED,   TYD_MONSTER_CAST, TYD_MONSTER_STATE, TYD_SKILL_LANDED,
    };
    for (size_t i = 0; i < sizeof shown / sizeof *shown; i++)
        TYD_TRY(tyd_subscribe(ctx, own_topic(ctx, shown[i]), OP_UNIT_EVENT));
    return zone_pitch_camps(ctx);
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

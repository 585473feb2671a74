/* A zone's ground, where monsters drop loot. It extends the zone, and so can read the units. */
#include "character.h"

#define LOOT_LIFE TYD_SEC(30)

typedef struct {
    uint32_t id; /* 0 for a free place */
    tyd_point at;
    row_name item;
} loot;

/* An id has one place, so the newest loot takes that of the oldest. */
typedef struct {
    loot places[LIMIT__LOOT];
    uint32_t last_id;
} ground;

static loot *find(ground *self, uint64_t id) {
    loot *place = &self->places[id % LIMIT__LOOT];
    return id != 0 && place->id == id ? place : NULL;
}

static tyd_status describe(tyd_ctx *ctx, ground *self, Ground *all) {
    for (loot *each = self->places; each < self->places + LIMIT__LOOT; each++) {
        if (!each->id) continue;
        Loot *shown = TYD_APPEND(ctx, all, loot);
        if (!shown) return TYD_NO_MEMORY;
        shown->id = each->id;
        shown->item = each->item;
        shown->x = (float)each->at.x;
        shown->y = (float)each->at.y;
    }
    return TYD_OK;
}

static tyd_status show_all(tyd_ctx *ctx, ground *self) {
    Ground all = GROUND__INIT;
    TYD_TRY(describe(ctx, self, &all));
    return ground_broadcast(ctx, tyd_group_of(GROUP_ZONE, tyd_self(ctx).bits), &all);
}

static tyd_status show_newcomer(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    const tyd_client *client = msg->body.data;
    Ground all = GROUND__INIT;
    TYD_TRY(describe(ctx, state, &all));
    return unless_gone(ground_push(ctx, *client, &all));
}

static tyd_status on_unit_died(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    ground *self = state;
    const tyd_unit_event *death = msg->body.data;
    const tyd_monster_row *monster = tyd_monster_row_of(tyd_unit_of(ctx, death->unit));
    const drop *row = monster ? tyd_table_find(tyd_table_get(ctx, "drops"), monster->name) : NULL;
    if (!row || (int32_t)tyd_random(ctx, 100) >= row->percent) return TYD_OK;

    uint32_t id = ++self->last_id;
    loot *place = &self->places[id % LIMIT__LOOT];
    *place = (loot){.id = id, .at = scatter(ctx, death->position, 1)};
    TYD_TRY(tyd_zone_nearest_free(ctx, tyd_self(ctx), place->at, &place->at));
    row_name_set(place->item, row->items.items[tyd_random(ctx, row->items.count)]);
    tyd_timer_def fading = {
        .after = LOOT_LIFE, .opcode = OP_LOOT_FADES, .body = TYD_BODY(id), .label = "loot"};
    TYD_TRY(tyd_timer_start(ctx, &fading, NULL));
    return show_all(ctx, self);
}

static tyd_status fade(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    loot *old = find(state, *(const uint32_t *)msg->body.data);
    if (!old) return TYD_OK;
    old->id = 0;
    return show_all(ctx, state);
}

/* The zone handles one message at a time, so of two who grab together, only one gets the item. */
static tyd_status take(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    const grab *hand = msg->body.data;
    const tyd_unit *body = tyd_unit_of(ctx, hand->body);
    loot *prize = find(state, hand->loot);
    if (!prize) return answer(ctx, msg, REFUSAL__NOT_THERE);
    if (!body) return answer(ctx, msg, REFUSAL__TRAVELLING);
    if (tyd_unit_hp(body) == 0) return answer(ctx, msg, REFUSAL__DEAD);
    if (tyd_distance(tyd_unit_position(ctx, body), prize->at) > LIMIT__REACH)
        return answer(ctx, msg, REFUSAL__TOO_FAR);

    prize->id = 0;
    TYD_TRY(tyd_reply(ctx, msg, TYD_BODY(prize->item)));
    return show_all(ctx, state);
}

static tyd_status start(tyd_ctx *ctx, void *state) {
    return tyd_subscribe(ctx, own_topic(ctx, TYD_UNIT_DIED), OP_UNIT_DIED);
}

const tyd_actor_def ground_actor = {
    .extends = TYD_ZONE_TYPE,
    .state_size = sizeof(ground),
    .on_start = start,
    .handlers = TYD_HANDLERS(
        {.opcode = OP_SHOW_LOOT, .fn = show_newcomer, .size = sizeof(tyd_client)},
        {.opcode = OP_TAKE_LOOT, .fn = take, .size = sizeof(grab)},
        {.opcode = OP_LOOT_FADES, .fn = fade, .size = sizeof(uint32_t)},
        {.opcode = OP_UNIT_DIED, .fn = on_unit_died, .min_size = sizeof(tyd_unit_event)}),
};

/* A player's body: a unit on its zone's core. It takes only wishes from the client, and
 * has the library judge each of them. */
#include "combat.h"

enum { BASIC_SKILL = 0 };
#define PURSUIT_PERIOD TYD_MS(100)

static bool is_dead(tyd_ctx *ctx) {
    return tyd_unit_hp(own_unit(ctx)) == 0;
}

/* A body whose zone has gone is about to be replaced. */
static tyd_status check_able(tyd_ctx *ctx) {
    if (!tyd_unit_zone(own_unit(ctx)).bits) return REFUSAL__TRAVELLING;
    return is_dead(ctx) ? REFUSAL__DEAD : TYD_OK;
}

static tyd_status bless(tyd_ctx *ctx, const char *buff) {
    tyd_status status = tyd_buff_apply(ctx, tyd_self(ctx), &(tyd_buff_def){.name = buff});
    return status == TYD_REFUSED ? TYD_OK : status; /* it has the buff already, or is dead */
}

static tyd_status refusal_for(tyd_skill_reason why) {
    switch (why) {
    case TYD_SKILL_DEAD: return REFUSAL__DEAD;
    case TYD_SKILL_STUNNED:
    case TYD_SKILL_BLOCKED: return REFUSAL__STUNNED;
    case TYD_SKILL_TOO_FAR: return REFUSAL__TOO_FAR;
    case TYD_SKILL_NO_LINE: return REFUSAL__NO_LINE;
    case TYD_SKILL_BUSY:
    case TYD_SKILL_NOT_READY:
    case TYD_SKILL_CANT_PAY: return REFUSAL__NOT_READY;
    default: return REFUSAL__NOT_THERE;
    }
}

static tyd_skill_def skill_on(tyd_ctx *ctx, size_t index, tyd_actor target) {
    const tyd_skill_row *row = skill_at(ctx, index);
    return (tyd_skill_def){row ? row->name : NULL, .target = target};
}

/* It asks first, since a pursuit is mostly refused, and that is not worth an event. */
static tyd_status use_skill(tyd_ctx *ctx, tyd_skill_def def) {
    tyd_skill_reason why = tyd_skill_check(ctx, own_unit(ctx), &def);
    if (why) return refusal_for(why);
    tyd_metric_add(ctx, METRIC_CASTS, 1);
    return tyd_skill_use(ctx, tyd_self(ctx), &def);
}

/* A client can name any id at all. */
static bool is_living_monster_here(tyd_ctx *ctx, tyd_actor other) {
    const tyd_unit *unit = tyd_unit_of(ctx, other);
    return tyd_monster_row_of(unit) && tyd_unit_hp(unit) > 0 &&
           tyd_unit_zone(unit).bits == tyd_unit_zone(own_unit(ctx)).bits;
}

static void give_up_pursuit(tyd_ctx *ctx, fighter *self) {
    tyd_timer_cancel(ctx, self->pursuit);
    self->pursuit.bits = self->quarry.bits = 0;
}

static tyd_status move(tyd_ctx *ctx, void *state, const MoveRequest *to) {
    TYD_TRY(check_able(ctx));
    tyd_status status = tyd_unit_walk(ctx, tyd_self(ctx), (tyd_point){to->x, to->y});
    if (status == TYD_OK) give_up_pursuit(ctx, state);
    return status == TYD_INVALID ? REFUSAL__TOO_FAR : status;
}

/* It walks up to its quarry, and uses the basic skill whenever it can. A step would end a cast. */
static tyd_status pursue(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    fighter *self = state;
    if (tyd_unit_cast(own_unit(ctx), &(tyd_cast){0}) == TYD_OK) return TYD_OK;
    tyd_status status = use_skill(ctx, skill_on(ctx, BASIC_SKILL, self->quarry));
    if (status == REFUSAL__TOO_FAR || status == REFUSAL__NO_LINE) {
        tyd_point quarry_at = tyd_unit_position(ctx, tyd_unit_of(ctx, self->quarry));
        return tyd_unit_walk(ctx, tyd_self(ctx), quarry_at);
    }
    if (status == REFUSAL__NOT_THERE || status == REFUSAL__DEAD) give_up_pursuit(ctx, self);
    return is_fault(status) ? status : tyd_unit_halt(ctx, tyd_self(ctx));
}

static tyd_status attack(tyd_ctx *ctx, void *state, const AttackRequest *request) {
    fighter *self = state;
    tyd_actor quarry = {request->monster};
    TYD_TRY(check_able(ctx));
    if (!is_living_monster_here(ctx, quarry)) return REFUSAL__NOT_THERE;

    give_up_pursuit(ctx, self);
    self->quarry = quarry;
    tyd_timer_def beat = {
        .after = TYD_NEXT_TICK, .every = PURSUIT_PERIOD, .opcode = OP_PURSUE, .label = "pursuit"};
    return tyd_timer_start(ctx, &beat, &self->pursuit);
}

static tyd_status cast(tyd_ctx *ctx, void *state, const CastRequest *request) {
    TYD_TRY(check_able(ctx));
    return use_skill(ctx, skill_on(ctx, request->skill, (tyd_actor){request->monster}));
}

/* On another core it starts afresh, so its state goes with it. */
static tyd_status enter_portal(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    fighter *self = state;
    const passage *way = msg->body.data;
    tyd_status status = check_able(ctx);
    if (status != TYD_OK) return answer(ctx, msg, status);
    if (tyd_distance(tyd_unit_position(ctx, own_unit(ctx)), way->portal) > LIMIT__REACH)
        return answer(ctx, msg, REFUSAL__TOO_FAR);

    give_up_pursuit(ctx, self);
    return answer(ctx, msg,
                  tyd_unit_pass(ctx, tyd_self(ctx), way->zone, entrance(ctx), TYD_BODY(*self)));
}

static tyd_status await_revival(tyd_ctx *ctx) {
    tyd_timer_def def = {
        .after = TYD_SEC(LIMIT__REVIVAL_SECONDS), .opcode = OP_REVIVE, .label = "revival"};
    return tyd_timer_start(ctx, &def, NULL);
}

static tyd_status on_died(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    tyd_metric_add(ctx, METRIC_DEATHS, 1);
    return await_revival(ctx);
}

static tyd_status revive(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    TYD_TRY(tyd_unit_teleport(ctx, tyd_self(ctx), entrance(ctx)));
    TYD_TRY(tyd_unit_revive(ctx, tyd_self(ctx), 0));
    return bless(ctx, BUFF_REVIVED);
}

static tyd_status on_new_day(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    return bless(ctx, BUFF_NEW_DAY);
}

static tyd_status recall(tyd_ctx *ctx, memory *out) {
    const tyd_unit *unit = own_unit(ctx);
    *out = (memory){.is_in_zone = tyd_unit_zone(unit).bits, .at = tyd_unit_position(ctx, unit)};
    out->save.size = (uint32_t)tyd_unit_save(ctx, unit, out->save.bytes, BODY_SAVE_MAX);
    return out->save.size <= BODY_SAVE_MAX ? TYD_OK : TYD_BAD_SIZE;
}

static tyd_status on_recall(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    memory now;
    TYD_TRY(recall(ctx, &now));
    return tyd_reply(ctx, msg, TYD_BODY(now));
}

static tyd_status on_player_gone(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    return tyd_stop(ctx, tyd_self(ctx));
}

static tyd_status show_name(tyd_ctx *ctx, fighter *self) {
    Hero shown = HERO__INIT;
    shown.name = self->name;
    return hero_show(ctx, tyd_self(ctx), &shown);
}

static tyd_status on_rename(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    fighter *self = state;
    memcpy(self->name, msg->body.data, sizeof self->name);
    return show_name(ctx, self);
}

/* The body watches the player, so that it is never left behind, even by a player who goes during a
 * passage. It may also have died during one. */
static tyd_status start(tyd_ctx *ctx, void *state) {
    fighter *self = state;
    tyd_bytes argument = tyd_unit_argument(ctx);
    if (argument.size != sizeof *self) return TYD_OK; /* a monster */
    memcpy(self, argument.data, sizeof *self);
    TYD_TRY(show_name(ctx, self));
    TYD_TRY(tyd_watch_start(ctx, self->player, OP_PLAYER_GONE, NULL));
    TYD_TRY(unless_gone(tyd_send(ctx, self->player, OP_BODY_STARTED, TYD_BODY(self->birth))));
    TYD_TRY(tyd_subscribe(ctx, own_topic(ctx, TYD_UNIT_DIED), OP_DIED));
    TYD_TRY(tyd_subscribe(ctx, tyd_topic_of(EVENT_NEW_DAY, 0), OP_NEW_DAY));
    return is_dead(ctx) ? await_revival(ctx) : bless(ctx, BUFF_ALWAYS);
}

/* If it ends with its node, its player makes it again elsewhere, as it is now. */
static void stop(tyd_ctx *ctx, void *state) {
    const fighter *self = state;
    memory last;
    if (self->player.bits && recall(ctx, &last) == TYD_OK)
        tyd_publish(ctx, own_topic(ctx, EVENT_BODY_ENDS), TYD_BODY(last));
}

static void describe(tyd_ctx *ctx, const void *state, tyd_description *out) {
    const fighter *self = state;
    tyd_describe_name(out, self->name);
    tyd_describe_link(out, "player", self->player);
}

const tyd_actor_def body_actor = {
    .extends = TYD_UNIT_TYPE,
    .state_size = sizeof(fighter),
    .on_start = start,
    .on_stop = stop,
    .on_describe = describe,
    .handlers = TYD_HANDLERS(
        {COMBAT_MOVE(move)}, {COMBAT_ATTACK(attack)}, {COMBAT_CAST(cast)},
        {.opcode = OP_ENTER_PORTAL, .fn = enter_portal, .size = sizeof(passage)},
        {.opcode = OP_RENAME, .fn = on_rename, .size = sizeof(player_name)},
        {.opcode = OP_PURSUE, .fn = pursue}, {.opcode = OP_DIED, .fn = on_died},
        {.opcode = OP_REVIVE, .fn = revive}, {.opcode = OP_NEW_DAY, .fn = on_new_day},
        {.opcode = OP_RECALL, .fn = on_recall}, {.opcode = OP_PLAYER_GONE, .fn = on_player_gone}),
};

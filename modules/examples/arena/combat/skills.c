/* The rules of a skill. They run in the caster's body, which can read the units round it. */
#include "combat.h"

enum { VICTIMS_MAX = 16 };

/* A client can name any id at all. */
bool is_living_monster_here(tyd_ctx *ctx, tyd_actor other) {
    const tyd_unit *unit = tyd_unit_of(ctx, other);
    return tyd_monster_row_of(unit) && tyd_unit_hp(unit) > 0 &&
           tyd_unit_zone(unit).bits == tyd_unit_zone(own_unit(ctx)).bits;
}

static tyd_status check_aim(tyd_ctx *ctx, const skill *row, tyd_actor target) {
    if (row->range == 0) return TYD_OK;
    if (!is_living_monster_here(ctx, target)) return REFUSAL__NOT_THERE;
    double gap = tyd_distance(tyd_unit_position(ctx, own_unit(ctx)),
                              tyd_unit_position(ctx, tyd_unit_of(ctx, target)));
    return gap <= row->range ? TYD_OK : REFUSAL__TOO_FAR;
}

static tyd_status hit(tyd_ctx *ctx, const skill *row, tyd_actor victim) {
    tyd_actor caster = tyd_self(ctx);
    int64_t amount = tyd_unit_stat(own_unit(ctx), "damage") * row->power / TYD_FIXED(100);
    tyd_status status = TYD_OK;
    if (amount > 0)
        status = tyd_unit_damage(ctx, victim, &(tyd_damage){.amount = amount, .source = caster});
    if (status == TYD_OK && row->buff[0])
        status = tyd_buff_apply(ctx, victim, &(tyd_buff_def){.name = row->buff, .source = caster});
    return status == TYD_REFUSED ? TYD_OK : status; /* the buff was resisted */
}

static tyd_status hit_all_round(tyd_ctx *ctx, const skill *row) {
    const tyd_unit *unit = own_unit(ctx);
    tyd_actor near[VICTIMS_MAX];
    size_t count =
        tyd_zone_units_near(ctx, tyd_unit_zone(unit), TYD_MONSTERS, tyd_unit_position(ctx, unit),
                            row->radius, near, VICTIMS_MAX);
    for (size_t i = 0; i < count && i < VICTIMS_MAX; i++) TYD_TRY(hit(ctx, row, near[i]));
    return TYD_OK;
}

static tyd_status announce(tyd_ctx *ctx, const skill *row, tyd_actor target) {
    tyd_unit_event cast = {.event = EVENT_CAST, .unit = tyd_self(ctx), .other = target};
    row_name_set(cast.name, row->name);
    tyd_metric_add(ctx, METRIC_CASTS, 1);
    tyd_topic topic = tyd_topic_of(EVENT_CAST, tyd_unit_zone(own_unit(ctx)).bits);
    return tyd_publish(ctx, topic, TYD_BODY(cast));
}

tyd_status skill_use(tyd_ctx *ctx, fighter *self, size_t index, tyd_actor target) {
    const skill *row = skill_at(ctx, index);
    if (!row) return REFUSAL__NOT_THERE;
    if (tyd_unit_hp(own_unit(ctx)) == 0) return REFUSAL__DEAD;
    if (tyd_unit_has_tag(own_unit(ctx), "stun")) return REFUSAL__STUNNED;
    TYD_TRY(check_aim(ctx, row, target));
    if (tyd_now(ctx) < self->ready_at[index]) return REFUSAL__NOT_READY;

    self->ready_at[index] = tyd_now(ctx) + row->cooldown;
    if (row->range == 0) target = tyd_self(ctx);
    TYD_TRY(announce(ctx, row, target));
    return row->radius > 0 ? hit_all_round(ctx, row) : hit(ctx, row, target);
}

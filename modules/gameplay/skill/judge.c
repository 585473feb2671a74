/* Judges the use of a skill: its caster, its aim, its cooldowns and its cost. */
#include "skill/judge.h"

#include "table/library.h"
#include "unit/cast.h"
#include "unit/cooldowns.h"
#include "unit/pools.h"
#include "zone/line.h"

/* A target that has only just stepped out of range is still hit. */
#define LANDING_REACH 1.1

const skill_row *skill_find(tyd_ctx *ctx, const char *name) {
    return tyd_table_find(library_find(tyd_module_shared(ctx), TYD_SKILLS_TABLE), name);
}

static bool is_monster(const tyd_unit *unit) {
    return unit->body && unit->body->side == SIDE_MONSTERS;
}

static bool is_beside(const tyd_unit *unit, const tyd_unit *other) {
    return other && !other->buffs.is_dead && tyd_unit_zone(unit).bits &&
           tyd_unit_zone(unit).bits == tyd_unit_zone(other).bits;
}

static bool are_foes(const tyd_unit *a, const tyd_unit *b) {
    if (is_monster(a) || is_monster(b)) return is_monster(a) != is_monster(b);
    tyd_fixed ours = tyd_unit_stat(a, "team"), theirs = tyd_unit_stat(b, "team");
    return ours != 0 && theirs != 0 && ours != theirs;
}

bool skill_suits(const tyd_skill_row *row, const tyd_unit *caster, const tyd_unit *other) {
    return is_beside(caster, other) &&
           are_foes(caster, other) == (row->affects == TYD_AFFECTS_FOES);
}

static bool may_aim_at_point(const tyd_skill_row *row) {
    return row->area == TYD_AREA_GROUND || row->arc < FULL_CIRCLE;
}

static tyd_skill_reason judge_point(tyd_ctx *ctx, const tyd_unit *unit, const tyd_skill_row *row,
                                    tyd_point at) {
    if (!is_inside(at, unit->body->zone->def.half_size)) return TYD_SKILL_NO_TARGET;
    if (row->area != TYD_AREA_GROUND) return TYD_SKILL_OK; /* it is only a direction */
    if (!is_within(tyd_unit_position(ctx, unit), at, row->range)) return TYD_SKILL_TOO_FAR;
    spot floor = body_floor_at(ctx, unit->body, at);
    if (!heights_are_within(tyd_unit_height(ctx, unit), floor.height, row->range))
        return TYD_SKILL_TOO_FAR;
    return body_can_strike(ctx, unit->body, floor) ? TYD_SKILL_OK : TYD_SKILL_NO_LINE;
}

static tyd_skill_reason judge_target(tyd_ctx *ctx, const tyd_unit *unit, const tyd_skill_row *row,
                                     const tyd_unit *target, double range, skill_aim *aim) {
    if (!is_beside(unit, target)) return TYD_SKILL_NO_TARGET;
    if (!skill_suits(row, unit, target)) return TYD_SKILL_WRONG_TARGET;
    *aim = (skill_aim){target, tyd_unit_position(ctx, target)};
    if (target == unit || range == 0) return TYD_SKILL_OK;
    if (!is_within(tyd_unit_position(ctx, unit), aim->at, range) ||
        !heights_are_within(tyd_unit_height(ctx, unit), tyd_unit_height(ctx, target), range))
        return TYD_SKILL_TOO_FAR;
    return bodies_have_line_now(ctx, unit->body, target->body) ? TYD_SKILL_OK : TYD_SKILL_NO_LINE;
}

static tyd_skill_reason judge_aim(tyd_ctx *ctx, const tyd_unit *unit, const tyd_skill_row *row,
                                  const tyd_skill_def *def, skill_aim *aim) {
    *aim =
        (skill_aim){row->affects == TYD_AFFECTS_SELF ? unit : NULL, tyd_unit_position(ctx, unit)};
    if (row->affects == TYD_AFFECTS_SELF) return TYD_SKILL_OK;
    if (!tyd_unit_zone(unit).bits) return TYD_SKILL_NO_TARGET;
    if (may_aim_at_point(row) && !def->target.bits) {
        aim->at = def->at;
        return judge_point(ctx, unit, row, def->at);
    }
    if (row->range == 0 && !may_aim_at_point(row)) return TYD_SKILL_OK;
    bool is_for_itself = !def->target.bits && row->affects == TYD_AFFECTS_FRIENDS;
    return judge_target(ctx, unit, row, is_for_itself ? unit : unit_find(ctx, def->target),
                        row->range, aim);
}

/* A monster needs no pool to share a skill with players. */
static bool can_pay(const tyd_unit *unit, const tyd_skill_row *row) {
    tyd_fixed amount;
    if (row->cost <= 0) return true;
    return pool_amount(unit, row->pool, &amount) ? amount >= row->cost : is_monster(unit);
}

static tyd_skill_reason judge_caster(const tyd_unit *unit, const tyd_skill_row *row) {
    if (!row) return TYD_SKILL_UNKNOWN;
    bool is_barred = !row->for_players && !is_monster(unit) && !unit->buffs.is_dead;
    return is_barred ? TYD_SKILL_NOT_ALLOWED : cast_hindrance(unit, row);
}

static tyd_skill_reason judge_means(tyd_ctx *ctx, const tyd_unit *unit, const tyd_skill_row *row) {
    if (unit_casting(unit)) return TYD_SKILL_BUSY;
    if (tyd_now(ctx) < cooldowns_end(ctx, unit, row)) return TYD_SKILL_NOT_READY;
    return can_pay(unit, row) ? TYD_SKILL_OK : TYD_SKILL_CANT_PAY;
}

tyd_skill_reason skill_judge(tyd_ctx *ctx, const tyd_unit *unit, const tyd_skill_row *row,
                             const tyd_skill_def *def, skill_aim *aim) {
    tyd_skill_reason why = judge_caster(unit, row);
    if (!why) why = judge_aim(ctx, unit, row, def, aim);
    return why ? why : judge_means(ctx, unit, row);
}

tyd_skill_reason skill_judge_readiness(tyd_ctx *ctx, const tyd_unit *unit,
                                       const tyd_skill_row *row) {
    tyd_skill_reason why = judge_caster(unit, row);
    return why ? why : judge_means(ctx, unit, row);
}

/* An area on the ground or round the caster stays as it was aimed, so it can be dodged. */
tyd_skill_reason skill_judge_landing(tyd_ctx *ctx, const tyd_unit *unit, const struct cast *cast,
                                     skill_aim *aim) {
    const tyd_skill_row *row = cast->row;
    *aim = (skill_aim){row->affects == TYD_AFFECTS_SELF ? unit : NULL, cast->at};
    if (!can_pay(unit, row)) return TYD_SKILL_CANT_PAY;
    if (row->affects == TYD_AFFECTS_SELF || row->area != TYD_AREA_TARGET) return TYD_SKILL_OK;
    return judge_target(ctx, unit, row, unit_find(ctx, cast->target), LANDING_REACH * row->range,
                        aim);
}

tyd_skill_reason tyd_skill_check(tyd_ctx *ctx, const tyd_unit *unit, const tyd_skill_def *def) {
    if (!unit) return TYD_SKILL_DEAD;
    tyd_scope outer = tyd_module_enter(ctx, TYD_GAME_MODULE);
    const skill_row *skill = def ? skill_find(ctx, def->name) : NULL;
    tyd_skill_reason why = skill_judge(ctx, unit, skill ? &skill->row : NULL, def, &(skill_aim){0});
    tyd_module_leave(ctx, outer);
    return why;
}

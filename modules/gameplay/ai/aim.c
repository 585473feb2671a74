/* Chooses among a monster's foes, or its friends. */
#include "ai/aim.h"

#include "skill/judge.h"
#include "zone/movement.h"
#include "zone/population.h"

static double hp_share(const tyd_unit *unit) {
    return (double)unit->hp / (double)unit->max_hp;
}

static bool can_use_on(tyd_ctx *ctx, const struct monster *monster, const tyd_skill_row *skill,
                       const tyd_unit *other) {
    tyd_skill_def def = {.target = other->id};
    return skill_judge(ctx, monster_unit(monster), skill, &def, &(skill_aim){0}) == TYD_SKILL_OK;
}

typedef struct {
    tyd_ctx *ctx;
    const struct monster *monster;
    const tyd_skill_row *skill;
    const tyd_unit *weakest;
} triage;

/* Ids break ties, so that the grid's order does not. */
static bool is_weaker(const tyd_unit *a, const tyd_unit *b) {
    return hp_share(a) < hp_share(b) || (hp_share(a) == hp_share(b) && a->id.bits < b->id.bits);
}

static void consider(void *context, struct grid_item *item) {
    triage *self = context;
    const tyd_unit *unit = body_at(item)->unit;
    if (unit->buffs.is_dead || (self->weakest && !is_weaker(unit, self->weakest))) return;
    if (self->skill ? can_use_on(self->ctx, self->monster, self->skill, unit)
                    : unit != monster_unit(self->monster))
        self->weakest = unit;
}

const tyd_unit *aim_weakest_friend(tyd_ctx *ctx, const struct monster *monster, double range,
                                   const tyd_skill_row *skill) {
    const struct body *body = &monster->fighter.body;
    triage search = {ctx, monster, skill, NULL};
    population_visit(&body->zone->sides[SIDE_MONSTERS], body->place.at, range, consider, &search);
    return search.weakest;
}

/* The foe with the least is chosen. */
static double rank(tyd_ctx *ctx, const struct monster *monster, const tyd_unit *foe,
                   deed_aim wanted) {
    if (wanted == ON_WEAKEST) return hp_share(foe);
    double gap =
        distance(tyd_unit_position(ctx, monster_unit(monster)), tyd_unit_position(ctx, foe));
    return wanted == ON_NEAREST ? gap : -gap;
}

static const tyd_unit *choose_foe(tyd_ctx *ctx, const struct monster *monster,
                                  const tyd_skill_row *skill, deed_aim wanted) {
    const tyd_unit *foes[TYD_THREATS_MAX];
    size_t count = 0, best = 0;
    LIST_FOR_EACH (each, &monster->threats, struct threat_entry, in_holder) {
        const tyd_unit *foe = each->foe->body.unit;
        if (each->is_engaged && can_use_on(ctx, monster, skill, foe)) foes[count++] = foe;
    }
    if (count == 0) return monster->target->foe->body.unit;
    if (wanted == ON_RANDOM) return foes[script_peek(script_of(monster), count)];
    for (size_t i = 1; i < count; i++) {
        if (rank(ctx, monster, foes[i], wanted) < rank(ctx, monster, foes[best], wanted)) best = i;
    }
    return foes[best];
}

const tyd_unit *aim_choose(tyd_ctx *ctx, const struct monster *monster, const tyd_skill_row *skill,
                           deed_aim wanted) {
    if (skill->affects == TYD_AFFECTS_FOES) {
        return wanted >= ON_RANDOM && wanted < ON_ITSELF ? choose_foe(ctx, monster, skill, wanted)
                                                         : monster->target->foe->body.unit;
    }
    const tyd_unit *weakest = skill->range > 0 && wanted != ON_ITSELF
                                  ? aim_weakest_friend(ctx, monster, skill->range, skill)
                                  : NULL;
    return weakest ? weakest : monster_unit(monster);
}

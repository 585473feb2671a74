/* Keeps a monster from being hurt by those who risk nothing, and from chasing them for ever. */
#include "ai/reach.h"

#include <string.h>

#include "zone/pathfinder.h"
#include "zone/route.h"

/* Only a search can tell that the way to a place leaves the leash, so it remembers a few such. */
enum { DEAD_ENDS = 4 };
#define DEAD_END_RADIUS 1.5
#define DEAD_END_LIFE TYD_SEC(30)

/* A goal this near to its target is taken to be that target, which may have moved since. */
#define TARGET_RADIUS 2

struct dead_end {
    tyd_point at;
    tyd_time until;
};

/* One that is made to stand still, such as a totem, is there to be hit from nearby. */
static bool is_fixed(const struct monster *self) {
    const struct stat *speed = stat_find(monster_unit(self), SYMBOL_SPEED);
    return !speed || speed->base <= 0;
}

static bool is_dead_end(const struct monster *self, tyd_point at, tyd_time now) {
    for (size_t i = 0; self->dead_ends && i < DEAD_ENDS; i++) {
        if (now < self->dead_ends[i].until && is_within(self->dead_ends[i].at, at, DEAD_END_RADIUS))
            return true;
    }
    return false;
}

bool monster_finds_way(tyd_ctx *ctx, const struct monster *self, const struct fighter *foe) {
    const struct body *body = &self->fighter.body;
    const struct level *level = body->zone->level;
    spot own = body_spot(body, tyd_now(ctx)), there = body_spot(&foe->body, tyd_now(ctx));
    double range = self->row->attack_range;
    if (is_fixed(self)) return true;
    if (!level) return pathfinder_has_way(ctx, body, own.at, there.at);
    return level_is_in_reach(level, own, there, range) ||
           (!is_dead_end(self, there.at, tyd_now(ctx)) &&
            level_is_in_reach(level, level->ops->approach(level, own, there, range), there, range));
}

bool monster_can_reach(tyd_ctx *ctx, const struct monster *self, const struct fighter *foe) {
    const tyd_monster_row *row = self->row;
    tyd_time now = tyd_now(ctx);
    if (bodies_are_in_reach(ctx, &self->fighter.body, &foe->body, row->attack_range)) return true;
    if (is_fixed(self)) return monster_is_within(self, foe, row->chase_range, now);
    return is_within(self->home, body_position(&foe->body, now),
                     row->leash_range + CHASE_SHARE * row->attack_range) &&
           monster_has_way(ctx, self, foe);
}

bool monster_is_helpless(tyd_ctx *ctx, const struct monster *self, const tyd_unit *attacker) {
    const struct zone *zone = self->fighter.body.zone;
    if (!zone || attacker == monster_unit(self)) return false;
    /* What the fallen have left behind counts while their friends fight on. */
    if (attacker->buffs.is_dead || attacker->body->zone != zone) return !self->target;
    return !monster_can_reach(ctx, self, fighter_of(attacker->body));
}

/* Its end may be out of date, or past the leash for the plain reason that the foe is. */
static bool detour_leaves_leash(const struct monster *self, tyd_point foe) {
    const struct route *route = self->fighter.body.route;
    double leash = self->row->leash_range;
    if (!route || !is_within(route->goal.at, foe, TARGET_RADIUS) ||
        !is_within(self->home, foe, leash))
        return false;
    for (uint32_t i = route->next; i + 1 < route->path.count; i++) {
        if (!is_within(self->home, route->path.spots[i].at, leash)) return true;
    }
    return false;
}

void monster_note_detour(struct monster *self, const struct fighter *foe, tyd_time now) {
    tyd_point at = body_position(&foe->body, now);
    if (!detour_leaves_leash(self, at) || is_dead_end(self, at, now)) return;
    if (!self->dead_ends && !(self->dead_ends = calloc(DEAD_ENDS, sizeof *self->dead_ends))) return;
    memmove(self->dead_ends + 1, self->dead_ends, (DEAD_ENDS - 1) * sizeof *self->dead_ends);
    self->dead_ends[0] = (struct dead_end){at, now + DEAD_END_LIFE};
}

spot monster_goal(const struct monster *self, tyd_point to, tyd_time now) {
    if (!zone_has_level(self->fighter.body.zone)) return spot_at(to);
    if (!self->target) return (spot){to, points_match(to, self->home) ? self->home_height : NAN};
    spot foe = body_spot(&self->target->foe->body, now);
    return (spot){to, is_within(foe.at, to, TARGET_RADIUS) ? foe.height : NAN};
}

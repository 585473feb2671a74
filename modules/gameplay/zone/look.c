/* Ends the sightings that don't last, and begins new ones. One that sees its limit gives up the
 * furthest for the nearest, and for those that matter to it. */
#include "zone/look.h"

#include "common/prefetch.h"
#include "zone/line.h"
#include "zone/population.h"
#include "zone/sightings.h"

enum { SWAPS_MAX = 32, LINE_WORK = 16, CHANGE_WORK = 24 };

/* While either moves, one must be this much nearer to take another's place, so views don't flicker.
 */
#define SWAP_SHARE 0.8

/* What a look has found of another body. The bits of a mark above these say which look it was. */
enum {
    IS_SEEN = 1,
    IS_WATCHER = 2,
    MATTERS = 4,
    HAS_LINE = 8,
    HAS_NO_LINE = 16,
    FACTS = 32,
};

typedef struct {
    tyd_ctx *ctx;
    struct body *body;
    struct zone *zone;
    void (*join_crowd)(struct body *watcher);
    uint64_t mark;
    look_cost cost;
    double horizon; /* nothing further off would get on the zone's list of the nearest */
    double floor;   /* how far the tier that is being searched sees */
    double radius;  /* the larger of those */
} look;

static bool knows(const look *self, const struct body *other, uint64_t fact) {
    return other->mark >= self->mark && other->mark & fact;
}

static void learn(const look *self, struct body *other, uint64_t fact) {
    other->mark = MAX(other->mark, self->mark) | fact;
}

static bool has_line(look *self, struct body *other) {
    if (!zone_has_level(self->zone)) return true;
    if (!knows(self, other, HAS_LINE | HAS_NO_LINE)) {
        learn(self, other, bodies_have_line(self->body, other) ? HAS_LINE : HAS_NO_LINE);
        self->cost.upkeep += LINE_WORK;
    }
    return knows(self, other, HAS_LINE);
}

static bool is_in_sight(look *self, struct body *other, double sight) {
    return sight > 0 && is_within(self->body->place.at, other->place.at, sight) &&
           has_line(self, other);
}

static void begin(look *self, struct body *watcher, struct body *seen) {
    self->cost.is_unfinished |= !sighting_begin(self->ctx, watcher, seen);
    self->cost.changes += CHANGE_WORK;
    if (body_sees_its_limit(watcher)) self->join_crowd(watcher);
}

static void end(look *self, struct body *watcher, struct sighting *sighting) {
    sighting_end(self->ctx, watcher, sighting);
    self->cost.changes += CHANGE_WORK;
}

/* An end moves the last item into the gap, so these go on from the same index. */
static void review_seen(look *self) {
    struct body *body = self->body;
    double sight = body->sight + self->zone->def.sight_margin;
    self->cost.upkeep += body->seen.count;
    for (uint32_t i = 0; i < body->seen.count;) {
        struct sighting *each = &body->seen.items[i];
        if (!is_in_sight(self, each->other, sight)) {
            end(self, body, each);
            continue;
        }
        learn(self, each->other, IS_SEEN);
        if (body->side == SIDE_MONSTERS && !each->note)
            self->zone->observer->still_sees(self->ctx, body, each);
        i++;
    }
}

static void review_watchers(look *self) {
    struct sightings *watchers = &self->body->watchers;
    self->cost.upkeep += watchers->count;
    for (uint32_t i = 0; i < watchers->count;) {
        const struct sighting *each = &watchers->items[i];
        struct body *watcher = each->other;
        if (!is_in_sight(self, watcher, watcher->sight + self->zone->def.sight_margin)) {
            end(self, watcher, watchers_sighting(each));
            continue;
        }
        learn(self, watcher, IS_WATCHER);
        if (watcher->side == SIDE_MONSTERS && !watchers_sighting(each)->note)
            self->zone->observer->still_sees(self->ctx, watcher, watchers_sighting(each));
        i++;
    }
}

/* Those that matter come before the nearest, and of equals the newcomer wins. */
static struct pick pick_of(const look *self, struct body *other) {
    double gap = squared_distance(self->body->place.at, other->place.at);
    return (struct pick){knows(self, other, MATTERS) ? -1 / (1 + gap) : gap,
                         -(int64_t)other->arrival, other};
}

static struct pick reversed(struct pick pick) {
    return (struct pick){-pick.rank, -pick.tie, pick.body};
}

static void draw_in(look *self, struct pick worst) {
    self->horizon = MIN(self->horizon, sqrt(MAX(worst.rank, 0)));
    self->radius = MAX(self->horizon, self->floor);
}

static void consider(look *self, struct body *other) {
    struct shortlist *nearest = &self->zone->nearest;
    struct pick pick = pick_of(self, other);
    if (!shortlist_would_take(nearest, pick) || !is_in_sight(self, other, self->body->sight))
        return;
    self->cost.is_unfinished |= !shortlist_add(nearest, pick);
    if (shortlist_is_full(nearest)) draw_in(self, nearest->items[0]);
}

static void favour(void *context, struct body *other) {
    look *self = context;
    self->cost.upkeep++;
    if (other == self->body || other->zone != self->zone || knows(self, other, MATTERS) ||
        (other->side == SIDE_MONSTERS && self->body->side == SIDE_MONSTERS))
        return;
    learn(self, other, MATTERS);
    if (!knows(self, other, IS_SEEN)) consider(self, other);
}

static void favour_those_that_matter(look *self) {
    const struct parties *parties = &self->zone->parties;
    const tyd_unit *target = unit_find(self->ctx, self->body->target);
    if (target && target->body) favour(self, target->body);
    self->zone->observer->visit_foes(self->body, favour, self);
    for (size_t i = parties_find(parties, self->body->party);
         i < parties->count && parties->members[i].party == self->body->party; i++)
        favour(self, parties->members[i].body);
}

static void list_furthest(look *self, struct shortlist *furthest) {
    FOR_EACH_SIGHTING (each, &self->body->seen) {
        struct pick pick = reversed(pick_of(self, each->other));
        if (shortlist_would_take(furthest, pick)) shortlist_add(furthest, pick);
    }
    shortlist_sort(furthest);
    self->cost.upkeep += self->body->seen.count;
}

static void meet(void *context, struct grid_item *item) {
    look *self = context;
    struct body *other = body_at(item);
    if (other == self->body) return;
    self->body->last_met = (uintptr_t)other;
    self->cost.upkeep++;
    if (!knows(self, other, IS_SEEN | MATTERS)) consider(self, other);
    if (!knows(self, other, IS_WATCHER) && !body_sees_its_limit(other) &&
        is_in_sight(self, other, other->sight))
        begin(self, other, self->body);
}

static side last_side_for(const struct body *body) {
    return body->side == SIDE_MONSTERS ? SIDE_PLAYERS : SIDE_MONSTERS;
}

static void search(look *self) {
    for (side others = 0; others <= last_side_for(self->body); others++) {
        FOR_EACH_TIER (each, &self->zone->sides[others]) {
            self->floor = each->reach;
            self->radius = MAX(self->horizon, self->floor);
            if (self->body->sight > 0 || each->reach > 0)
                grid_visit(&each->grid, self->body->place.at, &self->radius, meet, self);
        }
    }
}

static bool takes_place_of(const look *self, struct pick challenger, struct pick holder) {
    if (challenger.rank > 0 && (self->body->is_moving || challenger.body->is_moving))
        challenger.rank /= SWAP_SHARE * SWAP_SHARE;
    return pick_beats(challenger, holder);
}

/* Fills its room from the zone's list of the nearest, and swaps in the rest of that. */
static void choose(look *self, size_t room, const struct shortlist *furthest) {
    struct body *body = self->body;
    struct shortlist *nearest = &self->zone->nearest;
    size_t swaps = 0;
    if (nearest->count > room) shortlist_sort(nearest);
    for (size_t i = room; i < nearest->count && swaps < furthest->count; i++, swaps++) {
        struct pick holder = reversed(furthest->items[swaps]);
        if (!takes_place_of(self, nearest->items[i], holder)) break;
        holder.body->mark &= ~(uint64_t)IS_SEEN;
    }
    for (uint32_t i = body->seen.count, left = (uint32_t)swaps; left > 0;) {
        if (knows(self, body->seen.items[--i].other, IS_SEEN)) continue;
        end(self, body, &body->seen.items[i]);
        left--;
    }
    for (size_t i = 0; i < MIN(nearest->count, room + swaps); i++)
        begin(self, body, nearest->items[i].body);
    self->cost.is_unfinished |= swaps == SWAPS_MAX || (room > 0 && body_sees_its_limit(body));
}

look_cost body_look(tyd_ctx *ctx, struct body *body, void (*join_crowd)(struct body *watcher)) {
    struct zone *zone = body->zone;
    look self = {ctx, body, zone, join_crowd, zone->last_mark += FACTS, .horizon = body->sight};
    review_seen(&self);
    review_watchers(&self);

    size_t room = zone->def.sight_limit - body->seen.count;
    bool may_swap = room < SWAPS_MAX && body->sight > 0;
    struct pick holders[SWAPS_MAX];
    struct shortlist furthest = {holders, SWAPS_MAX, .wanted = SWAPS_MAX};
    zone->nearest.count = 0;
    zone->nearest.wanted = room + (may_swap ? SWAPS_MAX : 0);
    if (may_swap) {
        favour_those_that_matter(&self);
        list_furthest(&self, &furthest);
        if (room == 0) draw_in(&self, reversed(furthest.items[0]));
    }
    search(&self);
    choose(&self, room, &furthest);
    return self.cost;
}

void look_prefetch(const struct body *body) {
    __builtin_prefetch(body->seen.items);
    __builtin_prefetch(body->watchers.items);
    prefetch(body->last_met, offsetof(struct body, last_met));
    for (side others = 0; others <= last_side_for(body); others++) {
        FOR_EACH_TIER (each, &body->zone->sides[others])
            grid_prefetch(&each->grid, body->place.at, MAX(body->sight, each->reach));
    }
}

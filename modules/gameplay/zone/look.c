/* Ends the sightings that don't last, and begins new ones. One that sees its limit gives up the
 * furthest for the nearest, and for those that matter to it. */
#include "zone/look.h"

#include "common/prefetch.h"
#include "zone/line.h"
#include "zone/population.h"
#include "zone/sightings.h"

enum { SWAPS_MAX = 32, LEAD = 16 };

/* About what each takes, beside reading one body. */
enum { LINE_WORK = 16, CHANGE_WORK = 48 };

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
    IS_CONSIDERED = 32,
    FACTS = 64,
};

typedef struct {
    tyd_ctx *ctx;
    struct body *body;
    struct zone *zone;
    void (*join_crowd)(struct body *watcher);
    uint64_t mark;
    look_cost cost;
    bool knows_watchers;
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
    if (!knows(self, other, HAS_LINE | HAS_NO_LINE)) {
        learn(self, other, bodies_have_line(self->body, other) ? HAS_LINE : HAS_NO_LINE);
        self->cost.upkeep += LINE_WORK;
    }
    return knows(self, other, HAS_LINE);
}

static ALWAYS_INLINE bool is_in_sight(look *self, struct body *other, double sight) {
    return sight > 0 && is_within(self->body->place.at, other->place.at, sight) &&
           (!zone_has_level(self->zone) || has_line(self, other));
}

static void begin(look *self, struct body *watcher, struct body *seen) {
    self->cost.is_unfinished |= !sighting_begin(self->ctx, watcher, seen);
    self->cost.work += CHANGE_WORK;
    if (body_sees_its_limit(watcher)) self->join_crowd(watcher);
}

static void end(look *self, struct body *watcher, struct sighting *sighting) {
    sighting_end(self->ctx, watcher, sighting);
    self->cost.work += CHANGE_WORK;
}

/* Those that matter come before the nearest, and of equals the newcomer wins. */
static ALWAYS_INLINE struct pick pick_of(const look *self, struct body *other) {
    double gap = squared_distance(self->body->place.at, other->place.at);
    return (struct pick){knows(self, other, MATTERS) ? -1 / (1 + gap) : gap, ~other->arrival,
                         .body = other};
}

static struct pick reversed(struct pick pick) {
    return (struct pick){-pick.rank, ~pick.tie, pick.index, pick.body};
}

/* An end moves the last item into the gap, so these go on from the same index. */
static void review_seen(look *self, struct shortlist *furthest) {
    struct body *body = self->body;
    double sight = body->sight + self->zone->def.sight_margin;
    self->cost.upkeep += body->seen.count;
    for (uint32_t i = 0; i < body->seen.count;) {
        struct sighting *each = &body->seen.items[i];
        if (i + LEAD < body->seen.count) __builtin_prefetch(each[LEAD].other);
        if (!is_in_sight(self, each->other, sight)) {
            end(self, body, each);
            continue;
        }
        learn(self, each->other, IS_SEEN);
        if (body->side == SIDE_MONSTERS && !each->note)
            self->zone->observer->still_sees(self->ctx, body, each);
        struct pick pick = reversed(pick_of(self, each->other));
        pick.index = i;
        if (shortlist_would_take(furthest, pick)) shortlist_add(furthest, pick);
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

static bool may_see(const struct body *body, const struct body *other) {
    return other != body && other->zone == body->zone &&
           (other->side == SIDE_PLAYERS || body->side == SIDE_PLAYERS);
}

static void favour(void *context, struct body *other) {
    look *self = context;
    self->cost.upkeep++;
    if (may_see(self->body, other)) learn(self, other, MATTERS);
}

static void consider_favoured(void *context, struct body *other) {
    look *self = context;
    if (!may_see(self->body, other) || knows(self, other, IS_SEEN | IS_CONSIDERED)) return;
    learn(self, other, IS_CONSIDERED);
    consider(self, other);
}

static void visit_those_that_matter(look *self, body_visitor *visit) {
    const struct parties *parties = &self->zone->parties;
    const tyd_unit *target =
        self->body->target.bits ? unit_find(self->ctx, self->body->target) : NULL;
    if (target && target->body) visit(self, target->body);
    self->zone->observer->visit_foes(self->body, visit, self);
    for (size_t i = parties_find(parties, self->body->party);
         i < parties->count && parties->members[i].party == self->body->party; i++)
        visit(self, parties->members[i].body);
}

static void meet(void *context, struct grid_item *item) {
    look *self = context;
    struct body *other = body_at(item);
    if (other == self->body) return;
    self->body->last_met = (uintptr_t)other;
    self->cost.upkeep++;
    if (!knows(self, other, IS_SEEN | IS_CONSIDERED)) consider(self, other);
    if ((self->knows_watchers || !other->looks_in_turns) && !knows(self, other, IS_WATCHER) &&
        !body_sees_its_limit(other) && is_in_sight(self, other, other->sight))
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

/* From the last, so that no end moves one that is yet to end. */
static void give_up(look *self, uint32_t *indexes, size_t count) {
    struct sightings *seen = &self->body->seen;
    for (size_t i = 0; i < count; i++) {
        uint32_t index = indexes[i];
        sighting_prefetch_end(&seen->items[index]);
        size_t at = i;
        for (; at > 0 && indexes[at - 1] < index; at--) indexes[at] = indexes[at - 1];
        indexes[at] = index;
    }
    for (size_t i = 0; i < count; i++) end(self, self->body, &seen->items[indexes[i]]);
}

/* Fills its room from the zone's list of the nearest, and swaps in the rest of that. */
static void choose(look *self, size_t room, const struct shortlist *furthest) {
    struct body *body = self->body;
    struct shortlist *nearest = &self->zone->nearest;
    size_t swaps = 0;
    uint32_t given_up[SWAPS_MAX];
    if (nearest->count > room) shortlist_sort(nearest);
    for (size_t i = room; i < nearest->count && swaps < furthest->count; i++, swaps++) {
        struct pick holder = reversed(furthest->items[swaps]);
        if (!takes_place_of(self, nearest->items[i], holder)) break;
        __builtin_prefetch(&holder.body->watchers);
        __builtin_prefetch(&nearest->items[i].body->watchers);
        given_up[swaps] = holder.index;
    }
    give_up(self, given_up, swaps);
    for (size_t i = 0; i < MIN(nearest->count, room + swaps); i++)
        begin(self, body, nearest->items[i].body);
    self->cost.is_unfinished |= swaps == SWAPS_MAX || (room > 0 && body_sees_its_limit(body));
}

look_cost body_look(tyd_ctx *ctx, struct body *body, void (*join_crowd)(struct body *watcher)) {
    struct zone *zone = body->zone;
    look self = {ctx, body, zone, join_crowd, zone->last_mark += FACTS, .horizon = body->sight};
    bool may_swap = zone->def.sight_limit - body->seen.count < SWAPS_MAX && body->sight > 0;
    struct pick holders[SWAPS_MAX];
    struct shortlist furthest = {holders, SWAPS_MAX, .wanted = may_swap ? SWAPS_MAX : 0};
    if (may_swap) visit_those_that_matter(&self, favour);
    review_seen(&self, &furthest);
    self.knows_watchers = !body_is_crowded(body) || body->prompt_watchers > 0;
    if (self.knows_watchers) review_watchers(&self);

    size_t room = zone->def.sight_limit - body->seen.count;
    zone->nearest.count = 0;
    zone->nearest.wanted = room + furthest.wanted;
    if (may_swap) {
        shortlist_sort(&furthest);
        visit_those_that_matter(&self, consider_favoured);
        if (room == 0) draw_in(&self, reversed(furthest.items[0]));
    }
    search(&self);
    choose(&self, room, &furthest);
    self.cost.work += self.cost.upkeep;
    if (!self.knows_watchers) self.cost.upkeep += body->watchers.count;
    return self.cost;
}

void look_prefetch(const struct body *body) {
    __builtin_prefetch(body->seen.items);
    __builtin_prefetch(body->watchers.items);
    prefetch(body->last_met, offsetof(struct body, goal));
    for (side others = 0; others <= last_side_for(body); others++) {
        FOR_EACH_TIER (each, &body->zone->sides[others])
            grid_prefetch(&each->grid, body->place.at, MAX(body->sight, each->reach));
    }
}

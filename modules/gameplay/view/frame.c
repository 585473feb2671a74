/* A client's own unit comes first, and then the nearest. One that is left out is sent later as it
 * is by then, and counts as nearer the longer it waits, so that the furthest get their turn. */
#include "view/frame.h"

#include "view/describe.h"
#include "view/replica.h"
#include "view/stream.h"

/* A view skips a round for each so many that it sees, up to SKIPS_MAX. */
enum { SEEN_PER_ROUND = 256, SKIPS_MAX = 3, RECORD_MIN = 8 };

typedef struct {
    tyd_ctx *ctx;
    struct viewed_zone *zone;
    struct view *view;
    tyd_writer out;
    size_t allowance;
} frame;

/* NULL if memory runs out. */
static const struct replica *describe(tyd_ctx *ctx, tyd_unit *unit) {
    const struct replica *replica = unit->listener ? replica_of(unit) : replica_need(ctx, unit);
    if (replica && replica->is_stale) describe_state(ctx, unit);
    return replica && !replica->is_stale ? replica : NULL;
}

static void add_own(frame *self) {
    struct view *view = self->view;
    const struct replica *own = describe(self->ctx, view->unit);
    bool others_wait = view->is_behind && !view->is_fresh;
    view->is_behind = !own;
    if (!own) return;
    size_t before = self->out.size;
    if (replica_has_more_than(own, view->told, true))
        describe_since(self->ctx, view->unit, view->told, true, &self->out);
    /* They may have as much as it has taken, on credit, or a busy one would starve them. */
    if (others_wait) self->allowance = MAX(self->allowance, 2 * self->out.size - before);
    view->told = self->zone->round;
}

static double urgency_rank(const frame *self, const struct sighting *sighting) {
    const struct body *own = self->view->unit->body, *other = sighting->other;
    double gap = distance(own->place.at, other->place.at);
    if (own->target.bits == other->unit->id.bits) gap = 0;
    return (1 + gap) / (double)MAX(rounds_since(self->zone, sighting->note), 1);
}

/* Lists the most urgent of those that the client is behind on, and returns how many there are. */
static size_t list_wanted(frame *self, struct shortlist *wanted) {
    const struct sightings *seen = &self->view->unit->body->seen;
    size_t count = 0;
    FOR_EACH_SIGHTING (each, seen) {
        const struct replica *other = describe(self->ctx, each->other->unit);
        if (!each->note) each->note = note_of(self->zone->round - 1, false);
        if (other && !replica_has_more_than(other, round_told(self->zone, each->note), false)) {
            each->note = note_of(self->zone->round, true);
            continue;
        }
        struct pick pick = {urgency_rank(self, each), each->other->arrival,
                            (uint32_t)(each - seen->items), each->other};
        if (other && shortlist_would_take(wanted, pick)) shortlist_add(wanted, pick);
        count++;
    }
    return count;
}

static struct sighting *sighting_of(const frame *self, struct pick pick) {
    return &self->view->unit->body->seen.items[pick.index];
}

/* Returns how many of them, from the first, the allowance has covered. */
static size_t write_wanted(frame *self, const struct shortlist *wanted) {
    size_t count = 0;
    for (; count < wanted->count && self->out.size < self->allowance; count++) {
        const struct sighting *each = sighting_of(self, wanted->items[count]);
        size_t before = self->out.size;
        describe_since(self->ctx, each->other->unit, round_told(self->zone, each->note), false,
                       &self->out);
        if (self->out.size <= self->out.room) continue;
        self->out.size = before;
        break;
    }
    return count;
}

/* Sorting costs more than writing, and matters only if some are left out. */
static void add_others(frame *self, bool may_all_fit) {
    struct shortlist *wanted = &self->zone->managed.zone.nearest;
    wanted->count = 0;
    wanted->wanted = 1 + self->allowance / RECORD_MIN;
    size_t lacking = list_wanted(self, wanted), start = self->out.size;
    size_t written = may_all_fit ? write_wanted(self, wanted) : 0;
    if (written < lacking) {
        self->out.size = start;
        shortlist_sort(wanted);
        written = write_wanted(self, wanted);
    }
    for (size_t i = 0; i < written; i++)
        sighting_of(self, wanted->items[i])->note = note_of(self->zone->round, true);
    self->view->is_behind |= written < lacking;
}

/* Each view has its own of the rounds, so that those of a crowd don't all take the same one. */
static uint8_t rounds_to_skip(const struct viewed_zone *zone, const struct body *own) {
    uint32_t period = 1 + MIN(own->seen.count / SEEN_PER_ROUND, SKIPS_MAX);
    return (uint8_t)(period - 1 - (zone->whole_rounds + own->arrival) % period);
}

static void forget_what_was_told(struct view *view) {
    view->told = 0;
    FOR_EACH_SIGHTING (each, &view->unit->body->seen) each->note = 0;
}

static bool wants_records(const struct viewed_zone *zone, const struct view *view) {
    return view->is_fresh || view->is_behind || view->stirs != zone->stirs;
}

bool frame_serve(tyd_ctx *ctx, struct viewed_zone *zone, struct view *view, void *room) {
    stream_renew_route(ctx, view);
    if (view->rounds_to_skip > 0) {
        view->rounds_to_skip--;
        return true;
    }
    tyd_time now = tyd_now(ctx);
    int64_t allowance = pacing_allowance(&view->pacing, now);
    bool has_records = allowance > 0 && wants_records(zone, view);
    bool asks = pacing_must_ask(&view->pacing, now) || (view->is_fresh && has_records);
    if (has_records || asks) {
        frame self = {ctx, zone, view, tyd_writer_of(room, FRAME_ROOM), (size_t)MAX(allowance, 0)};
        bool was_behind = view->is_behind || view->is_fresh;
        if (view->is_fresh) forget_what_was_told(view);
        stream_write_head(ctx, view, asks, &self.out);
        size_t bare = self.out.size - view->farewells_size;
        /* Whatever the allowance, a client that is in a zone has its own unit. */
        if (has_records || view->is_fresh) add_own(&self);
        view->is_behind |= view->is_fresh && !has_records;
        if (has_records) {
            add_others(&self, !was_behind);
            view->stirs = zone->stirs;
            view->rounds_to_skip = rounds_to_skip(zone, view->unit->body);
        }
        if (asks || self.out.size > bare) stream_send(ctx, view, tyd_written(&self.out), asks);
    }
    return !pacing_has_given_up(&view->pacing) &&
           (wants_records(zone, view) || !pacing_is_confirmed(&view->pacing));
}

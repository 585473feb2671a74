/* An event only marks a replica as stale. It is described again when a view next wants it. */
#include "view/replica.h"

#include <stdlib.h>

#include "view/describe.h"
#include "view/stream.h"

enum { LAST_RECORD_MAX = 1024 };

void replica_stir(tyd_ctx *ctx, tyd_unit *unit) {
    replica_of(unit)->is_stale = true;
    if (viewed_zone_of(unit)) stream_stir(ctx, viewed_zone_of(unit));
}

static void hear(tyd_ctx *ctx, tyd_unit *unit, const tyd_unit_event *event) {
    struct replica *self = replica_of(unit);
    if (!viewed_zone_of(unit)) return;
    if (event->event == TYD_SIGHT_ENTERED || event->event == TYD_SIGHT_LEFT) {
        if (self->view) stream_stir(ctx, viewed_zone_of(unit));
        return;
    }
    if (event->event == TYD_UNIT_MOVED) {
        self->moved_at = tyd_now(ctx);
        if (unit->body->is_teleporting) self->teleported_at = self->moved_at;
        if (self->view && self->view->awaits_zone) stream_wake(ctx, self->view);
    }
    self->has_stale_stats |= event->event == TYD_STAT_CHANGED;
    describe_news(ctx, unit, event);
    replica_stir(ctx, unit);
}

static void lose_sight(tyd_ctx *ctx, tyd_unit *unit, const struct body *seen, uint32_t note) {
    struct view *view = view_of(unit);
    if (view && !view->is_fresh && note & NOTE_IS_KNOWN)
        stream_add_farewell(view, TYD_NO_BODY, seen->arrival);
    const struct replica *other = replica_of(seen->unit);
    if (other && !other->view && !other->has_fields && seen->watchers.count == 0)
        replica_free(ctx, seen->unit);
}

/* So that a blow which kills is shown, even if the game takes the unit away at once. */
static void tell_last(tyd_ctx *ctx, tyd_unit *unit, struct view *view, struct sighting *sighting) {
    uint64_t told = round_told(viewed_zone_of(unit), sighting->note);
    if (view->is_fresh || told == 0 || !replica_has_more_than(replica_of(unit), told, false))
        return;
    uint8_t room[LAST_RECORD_MAX];
    tyd_writer last = tyd_writer_of(room, sizeof room);
    describe_since(ctx, unit, told, false, &last);
    if (last.size > last.room) return;
    stream_add_farewell(view, tyd_written(&last), unit->body->arrival);
    sighting->note = 0;
}

static bool is_no_field(const struct part *part, uint64_t unused) {
    return part->kind != PART_FIELD;
}

/* Handles, times and rounds are a zone's own, so only the game's fields go with it. */
static void leave_zone(tyd_ctx *ctx, tyd_unit *unit) {
    struct replica *self = replica_of(unit);
    if (self->view) stream_end(ctx, self->view);
    if (self->is_stale) describe_state(ctx, unit);
    FOR_EACH_SIGHTING (each, &unit->body->watchers) {
        struct view *view = view_of(each->other->unit);
        if (view) tell_last(ctx, unit, view, watchers_sighting(each));
    }
    parts_free(&self->news);
    parts_drop(&self->parts, is_no_field, 0);
    for (size_t i = 0; i < self->parts.count; i++) self->parts.items[i].round = EARLIEST_ROUND;
    self->parts.rounds[false] = self->parts.rounds[true] = EARLIEST_ROUND;
    self->is_stale = self->has_stale_stats = true;
}

struct replica *replica_need(tyd_ctx *ctx, tyd_unit *unit) {
    if (unit->listener) return replica_of(unit);
    struct replica *self = malloc(sizeof *self);
    if (!self) return NULL;
    *self = (struct replica){
        {hear, lose_sight, leave_zone}, .is_stale = true, .moved_at = tyd_now(ctx)};
    unit->listener = &self->listener;
    unit->buffs.is_shown = true;
    return self;
}

void replica_end_view(tyd_ctx *ctx, tyd_unit *unit) {
    struct view *view = view_of(unit);
    if (!view) return;
    stream_end(ctx, view);
    free(view);
    replica_of(unit)->view = NULL;
}

void replica_free(tyd_ctx *ctx, tyd_unit *unit) {
    struct replica *self = replica_of(unit);
    if (!self) return;
    replica_end_view(ctx, unit);
    parts_free(&self->parts);
    parts_free(&self->news);
    free(self);
    unit->listener = NULL;
    unit->buffs.is_shown = false;
}

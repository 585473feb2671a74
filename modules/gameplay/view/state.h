/* Views, the replicas of the units in them, and a zone's rounds of frames. All belong to the zone's
 * thread. */
#pragma once

#include <tickyard/view.h>

#include "ai/manager.h"
#include "view/pacing.h"
#include "view/parts.h"

enum { OP_VIEW_ROUND = 375, OP_VIEW_SLICE, OP_BIND, OP_UNBIND, OP_SHOW };

enum { METRIC_VIEW_BYTES, METRIC_VIEW_RESTARTS };

/* Before any round of a zone: for what a unit brings there. */
enum { EARLIEST_ROUND = 1 };

/* What one client has been told. That of each other unit is the `note` of its sighting. */
struct view {
    tyd_unit *unit;
    tyd_client client;
    tyd_actor
        bound_as; /* the unit's id that the client's frames go by, which may be a former one */
    tyd_actor earlier_as; /* that they may still go by, if the client has moved meanwhile */
    uint32_t stream;
    uint32_t sequence; /* of the last frame */
    list in_zone;      /* unless it is in none */
    bool awaits_zone;  /* so its unit's next move is an arrival */
    bool is_fresh;     /* the next frame starts over */
    bool is_behind;    /* the last frame left something out */
    uint8_t rounds_to_skip;
    uint64_t told;  /* the round, for its own unit */
    uint64_t stirs; /* the zone's, at the last frame */
    struct pacing pacing;
    uint8_t *farewells; /* records of those that have gone, for the next frame */
    size_t farewells_size;
};

/* A unit as clients are told of it. It has one while a view sees it, or it has a view or fields. */
struct replica {
    struct unit_listener listener; /* first, so that the unit's pointer leads here */
    bool is_stale;                 /* its parts may be */
    bool has_stale_stats;
    bool has_fields;
    tyd_time moved_at;
    tyd_time teleported_at; /* or 0 */
    struct parts parts;
    struct parts news; /* blows and skills, for a moment */
    struct view *view; /* or NULL */
};

/* A zone actor's state. */
struct viewed_zone {
    struct managed_zone managed;
    tyd_time began;
    list views;
    size_t view_count;
    size_t views_due; /* in this round, which goes in slices */
    bool is_slicing;  /* the message for the next is on its way */
    bool has_work;    /* one of them wants another round */
    uint64_t round;   /* the present or next. A slice counts as one */
    uint32_t whole_rounds;
    uint64_t stirs; /* counts what may be news to any view */
    struct pulse pulse;
};

static inline struct viewed_zone *viewed_zone_of(const tyd_unit *unit) {
    struct zone *zone = unit->body ? unit->body->zone : NULL;
    return zone ? CONTAINER_OF(zone, struct viewed_zone, managed.zone) : NULL;
}

static inline struct replica *replica_of(const tyd_unit *unit) {
    return (struct replica *)unit->listener;
}

static inline struct view *view_of(const tyd_unit *unit) {
    return unit->listener ? replica_of(unit)->view : NULL;
}

/* A sighting's note has the last round in which the client was up to date, or in which it began to
 * wait, and this bit once the client knows the unit. */
enum { NOTE_IS_KNOWN = 1 };

static inline uint32_t note_of(uint64_t round, bool is_known) {
    return (uint32_t)round << 1 | is_known;
}

static inline uint64_t rounds_since(const struct viewed_zone *zone, uint32_t note) {
    return (note_of(zone->round, false) - (note & ~(uint32_t)NOTE_IS_KNOWN)) >> 1;
}

/* The client has the parts of this round and earlier ones. */
static inline uint64_t round_told(const struct viewed_zone *zone, uint32_t note) {
    return note & NOTE_IS_KNOWN ? zone->round - rounds_since(zone, note) : 0;
}

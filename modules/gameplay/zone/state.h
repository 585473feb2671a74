/* A zone, and the bodies that units have in it. They share one thread, so a unit's handlers update
 * the zone's grid and its record of who sees whom without a message. */
#pragma once

#include "common/list.h"
#include "level/level.h"
#include "unit/unit.h"
#include "zone/grid.h"
#include "zone/parties.h"
#include "zone/pulse.h"
#include "zone/shortlist.h"

#define PATHFINDER_EXPORT "pathfinder"
#define NO_PATHFINDER UINT32_MAX

enum { OP_STEP = 330, OP_WALK, OP_HALT, OP_TELEPORT, OP_PASS, OP_ADMIT, OP_ADMITTED };
enum { OP_READY = 338 };
enum { OP_CROWD_TURN = 370, OP_SET_PARTY, OP_SET_TARGET };

typedef enum { SIDE_PLAYERS, SIDE_MONSTERS, SIDES } side;

struct body;

/* That one body sees another. Each of the two has this in a list. */
struct sighting {
    struct body *other;
    uint32_t twin; /* its index in the other's list */
    uint32_t note; /* the watcher's is for the layers above, from 0. The other gives its age */
};

struct sightings {
    struct sighting *items; /* in no order */
    uint32_t count;
    uint32_t capacity;
};

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define FOR_EACH_SIGHTING(each, list)           \
    for (struct sighting *each = (list)->items; \
         (list)->count && each < (list)->items + (list)->count; each++)
/* NOLINTEND(bugprone-macro-parentheses) */

typedef void body_visitor(void *context, struct body *body);

/* What a zone tells the layer above. None of these may move a body. */
struct zone_observer {
    void (*sighted)(tyd_ctx *ctx, struct body *watcher, struct sighting *sighting);
    /* One of the two has moved, and the watcher is a monster whose `note` is still 0. */
    void (*still_sees)(tyd_ctx *ctx, struct body *watcher, struct sighting *sighting);
    void (*lost_sight)(tyd_ctx *ctx, struct body *watcher, struct body *seen);
    void (*visit_foes)(struct body *body, body_visitor *visit, void *context);
    void (*prefetch)(struct body *body);            /* what its look and `moved` will read */
    void (*moved)(tyd_ctx *ctx, struct body *body); /* or stopped; in its own handler */
    void (*leaving)(tyd_ctx *ctx, struct body *body);
};

/* Bodies are filed by how far off a move can concern them. Tier 0 has those that no move need
 * tell, and each further one sees twice as far as the one before. */
enum { TIERS = 8 };

struct tier {
    struct grid grid;
    double reach; /* the widest sight that it has had since it was empty */
};

struct population {
    size_t count;
    uint32_t used_tiers; /* a bit for each that has a body */
    struct tier tiers[TIERS];
};

/* The bodies whose sight is too dear to follow at each move, and so is updated in turns. */
struct crowd {
    list bodies;
    size_t count;
    size_t idle_turns; /* in a row */
    size_t turns;      /* that are due, in parts of one */
    int64_t credit;    /* of work */
    struct pulse pulse;
};

struct zone {
    actor_role role;
    uint32_t pathfinder; /* an export's index */
    tyd_actor id;
    const struct level *level; /* or NULL */
    bool is_in_pathfinder;
    struct searches *searches; /* its core's */
    tyd_zone_def def;          /* with its defaults filled in, and no texts */
    const struct zone_observer *observer;
    uint64_t last_mark;
    uint32_t changes; /* to what any body may see. These three wrap */
    uint32_t arrivals;
    uint32_t sightings;
    struct population sides[SIDES];
    struct crowd crowd;
    struct shortlist nearest; /* room for a look to work in */
    struct parties parties;
};

/* A straight line that a body is on. */
struct leg {
    tyd_point from;
    tyd_point to;
    tyd_time began;
    tyd_time ends; /* TYD_FOREVER while it can't move */
    double speed;
    bool is_last;
};

/* It starts a line of the cache, and each group of its fields is one line. The first has all that
 * another's look reads of it. */
struct body {
    struct grid_item place; /* as of its last step */
    uint64_t mark;          /* what the present look knows of it */
    double sight;
    uint32_t arrival; /* its number in the zone, from 1 */
    uint8_t side;
    uint8_t tier;
    bool is_moving;
    bool looks_in_turns; /* as of its last look, so others' moves need not tell it */

    tyd_unit *unit;
    struct zone *zone; /* or NULL */
    struct sightings seen;
    struct sightings watchers;
    uint32_t prompt_watchers; /* those that don't look in turns */
    uint32_t looked_at;       /* the zone's `changes` then */
    uintptr_t last_met;       /* the address of a body that the next look is likely to read */

    struct leg leg;
    struct route *route; /* while its zone has a level */

    tyd_point goal;
    double goal_slack; /* it stops this far short */
    tyd_timer step_timer;
    list in_crowd;
    double height;         /* as of its last step */
    uint8_t turns_to_wait; /* before it may again go first in the crowd */
    bool is_passing;
    bool is_teleporting; /* while that move is announced */
    uint16_t owner_size; /* of the struct that it starts: as much as a step reads */

    uint64_t party;
    tyd_actor target;
};

static inline struct body *body_at(struct grid_item *place) {
    return CONTAINER_OF(place, struct body, place);
}

/* Of one in `watchers`, the watcher's own. */
static inline struct sighting *watchers_sighting(const struct sighting *self) {
    return &self->other->seen.items[self->twin];
}

static inline bool body_is_crowded(const struct body *self) {
    return !list_is_empty(&self->in_crowd);
}

/* NULL unless it is a zone on this core that has started. For the game module's own code. */
static inline struct zone *zone_find(const tyd_ctx *ctx, tyd_actor actor) {
    struct zone *zone = tyd_state_of(ctx, actor);
    return zone && zone->role == ROLE_ZONE ? zone : NULL;
}

/* The same from any module's code. */
static inline const struct zone *zone_of(tyd_ctx *ctx, tyd_actor actor) {
    tyd_scope outer = tyd_module_enter(ctx, TYD_GAME_MODULE);
    const struct zone *zone = outer.bits ? zone_find(ctx, actor) : NULL;
    tyd_module_leave(ctx, outer);
    return zone;
}

/* As a level's `place`. */
static inline spot zone_place(const struct zone *self, spot wanted, double usual) {
    return self->level ? self->level->ops->place(self->level, wanted, usual) : (spot){wanted.at, 0};
}

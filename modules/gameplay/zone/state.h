/* A zone, and the bodies that units have in it. They share one thread, so a unit's handlers update
 * the zone's grid and its record of who sees whom without a message. */
#pragma once

#include "common/list.h"
#include "level/level.h"
#include "unit/unit.h"
#include "zone/grid.h"

#define PATHFINDER_EXPORT "pathfinder"
#define NO_PATHFINDER UINT32_MAX

enum { OP_STEP = 330, OP_WALK, OP_HALT, OP_TELEPORT, OP_PASS, OP_ADMIT, OP_ADMITTED };

typedef enum { SIDE_PLAYERS, SIDE_MONSTERS, SIDES } side;

struct body;
struct sighting;

/* What a zone tells the layer above. None of these may move a body. */
struct zone_observer {
    void (*sighted)(tyd_ctx *ctx, struct sighting *sighting);
    void (*lost_sight)(tyd_ctx *ctx, struct body *watcher, struct body *seen);
    void (*moved)(tyd_ctx *ctx, struct body *body); /* or stopped; in its own handler */
    void (*leaving)(tyd_ctx *ctx, struct body *body);
};

struct zone {
    actor_role role;
    uint32_t pathfinder; /* an export's index */
    tyd_actor id;
    const struct level *level; /* or NULL */
    tyd_zone_def def;          /* with its defaults filled in, and no texts */
    const struct zone_observer *observer;
    struct grid grids[SIDES];
    double widest_sight[SIDES]; /* that any has had */
    uint64_t last_mark;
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

struct body {
    struct grid_item place; /* as of its last step */
    double height;          /* the same */
    tyd_unit *unit;
    struct zone *zone; /* or NULL */
    side side;
    bool is_moving;
    bool is_passing;
    uint16_t owner_size; /* of the struct that it starts, all of which a step reads */
    double sight;
    uint64_t seen_mark; /* for one update of sight: the mover sees it already, or it the mover */
    uint64_t watcher_mark;
    list seen;
    list watchers;
    uint32_t seen_count;
    uint32_t watcher_count;
    uintptr_t last_met; /* the address of a body that the next update is likely to read */

    struct leg leg;
    tyd_point goal;
    double goal_slack; /* it stops this far short */
    tyd_timer step_timer;
};

struct sighting {
    struct body *watcher;
    struct body *seen;
    list in_watcher;
    list in_seen;
    bool is_noted; /* the observer's to use */
};

/* NULL unless it is a zone on this core that has started. For the game module's own code. */
static inline struct zone *zone_find(const tyd_ctx *ctx, tyd_actor actor) {
    struct zone *zone = tyd_state_of(ctx, actor);
    return zone && zone->role == ROLE_ZONE ? zone : NULL;
}

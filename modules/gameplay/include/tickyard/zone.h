/* Zones: squares of 2D space, each an actor on one core, with its units. A unit in a zone moves at
 * its stat `speed`, in lengths a second, unless it is dead or has the tag "stun" or "root". */
#ifndef TICKYARD_ZONE_H
#define TICKYARD_ZONE_H

#include <tickyard/level.h>

/* A game may extend this type too, with handlers that never await. */
#define TYD_ZONE_TYPE "zone"

/* The largest `half_size`, sight or range. */
#define TYD_LENGTH_MAX 1000000.0

typedef struct tyd_zone_def {
    const char *name;    /* optional, for tyd_find */
    double half_size;    /* it reaches this far from the origin, each way; default 1,000 */
    double cell_size;    /* of its grid, from 0.25; default 16. About the usual sight is best */
    double sight_margin; /* a unit leaves sight this much further off than it enters; default 1 */
    tyd_duration step;   /* between a moving unit's updates of grid and sight; default 100 ms */
    const char *pathfinder; /* a TYD_PATHFINDER; default: straight lines */
    uint64_t map;           /* the game's own, for that */

    /* For its monsters. TYD_ZERO gives 0 for the first two, and for `sight_margin`. */
    tyd_duration linger;        /* alone, before one sleeps; default 5 s */
    double heal_threat;         /* for each hp; default 0.5 */
    tyd_duration attack_period; /* between thoughts, from 10 ms; default 100 ms */
    tyd_duration chase_period;  /* default 200 ms */
    tyd_duration wander_period; /* default 500 ms */

    /* The most that one unit sees: those that matter to it, and then the nearest. Default 1,024. */
    uint64_t sight_limit;

    /* For the clients that are bound to its units: see view.h. */
    tyd_duration view_period; /* between frames, from 10 ms to 1 s; default 50 ms */
    uint64_t view_bytes;      /* a second for each, from 1 KiB to 1 MiB; default 32 KiB */

    /* As in a tyd_spawn_def, but by default on the node with the least load, where each core takes
     * a turn. */
    tyd_place place;
    uint32_t core;
    uint64_t key;
    bool by_load;

    tyd_bytes argument; /* optional: copied, for tyd_zone_argument */

    /* Optional, and not with a `pathfinder`. The zone grows to cover its level. It starts once that
     * is read, and what is spawned in it or sent to it meanwhile waits. */
    const char *level;           /* a Tiled map or an OBJ mesh, from the module's folder `levels` */
    TYD_LIST_OF(tyd_wall) walls; /* copied */
} tyd_zone_def;

/* Makes a zone. Its id works at once. tyd_stop ends it and its monsters, and strands its players.
 * The errors of tyd_spawn, and TYD_NOT_FOUND for an unknown pathfinder. `zone` may be NULL. With a
 * bad level it logs why and fails to start, and the spawner gets a notice: see tyd_level_check. */
TYD_API tyd_status tyd_zone_spawn(tyd_ctx *ctx, const tyd_zone_def *def, tyd_actor *zone);

/* Gives the zone that has the definition's name, and makes it if there is none. If two nodes do so
 * at once, one of the two zones stops a moment later: open it again then.
 * The errors of tyd_zone_spawn, and TYD_INVALID with no name or no `zone`. */
TYD_API tyd_status tyd_zone_open(tyd_ctx *ctx, const tyd_zone_def *def, tyd_actor *zone);

/* As tyd_start_argument, for the `on_start` of a module that extends zones. */
TYD_API tyd_bytes tyd_zone_argument(const tyd_ctx *ctx);

typedef struct tyd_path_query {
    tyd_actor zone;
    uint64_t map;
    tyd_actor unit;
    tyd_point from;
    tyd_point to;
    const char *pathfinder; /* the one that is asked, for a function that serves several */
} tyd_path_query;

/* What an export of the kind "pathfinder" points to. It is asked for the end of the next straight
 * line when a unit sets out, and again at each such end, until that is `to`. If it returns false,
 * or a point that is no move or is outside the zone, the unit stops. It must not give orders. */
typedef struct tyd_pathfinder_def {
    bool (*next)(tyd_ctx *ctx, const tyd_path_query *query, tyd_point *waypoint);
} tyd_pathfinder_def;

#define TYD_PATHFINDER(name, function) \
    { "pathfinder", (name), &(const tyd_pathfinder_def){(function)}, sizeof(tyd_pathfinder_def) }

/* Orders: see unit.h. A point that is not finite is TYD_INVALID. So is one outside the zone, or a
 * unit in none: at once if the unit is on this core, and otherwise as an error of its handler.
 * If the point is in an obstacle, or a walk can't get there, the unit goes as near as it can. */

TYD_API tyd_status tyd_unit_walk(tyd_ctx *ctx, tyd_actor unit, tyd_point to);
TYD_API tyd_status tyd_unit_halt(tyd_ctx *ctx, tyd_actor unit);
TYD_API tyd_status tyd_unit_teleport(tyd_ctx *ctx, tyd_actor unit, tyd_point to);

/* Where a mesh has several floors, those take the one that is nearest to the unit's own height, and
 * these the one that is nearest to `height`. */
TYD_API tyd_status tyd_unit_walk_3d(tyd_ctx *ctx, tyd_actor unit, tyd_point to, double height);
TYD_API tyd_status tyd_unit_teleport_3d(tyd_ctx *ctx, tyd_actor unit, tyd_point to, double height);

/* Who matters to a unit in a crowd, beside the monsters that are fighting it: those that have its
 * party, which is any number but 0, and its target, which may be none. A passage keeps the party.
 * A monster chooses its own target, so for one the second is TYD_INVALID. */
TYD_API tyd_status tyd_unit_set_party(tyd_ctx *ctx, tyd_actor unit, uint64_t party);
TYD_API tyd_status tyd_unit_set_target(tyd_ctx *ctx, tyd_actor unit, tyd_actor target);

/* Moves a player to another zone, with its hp, stats and buffs, or else leaves it where it is. An
 * event says which. To another core it hands over to a new actor, which is spawned with `argument`:
 * see tyd_hand_over. Wait for the event before giving it orders in the new zone.
 * TYD_BAD_SIZE for an argument over 1 KiB, TYD_INVALID for a monster, and for the running unit,
 * TYD_REFUSED if it is barred at once. */
TYD_API tyd_status tyd_unit_pass(tyd_ctx *ctx, tyd_actor unit, tyd_actor zone, tyd_point at,
                                 tyd_bytes argument);

/* The same, to the floor that is nearest to `height` rather than to 0. */
TYD_API tyd_status tyd_unit_pass_3d(tyd_ctx *ctx, tyd_actor unit, tyd_actor zone, tyd_point at,
                                    double height, tyd_bytes argument);

/* Readers, which take NULL as those of unit.h do. */

/* None if it is in none. */
TYD_API tyd_actor tyd_unit_zone(const tyd_unit *unit);

/* At this instant; the origin if it is in no zone. */
TYD_API tyd_point tyd_unit_position(const tyd_ctx *ctx, const tyd_unit *unit);

/* Where its present straight line ends, or where it stands. */
TYD_API tyd_point tyd_unit_heading_for(const tyd_unit *unit);

/* The ends of the straight lines that it has yet to walk, as far as there is room. Returns how many
 * there are: 1 at most with no level, and 0 while it stands or waits for a search. */
TYD_API size_t tyd_unit_path(const tyd_unit *unit, tyd_point *found, size_t room);

/* Of the floor that it stands on, at this instant. 0 unless its zone's level is a mesh. */
TYD_API double tyd_unit_height(const tyd_ctx *ctx, const tyd_unit *unit);

/* Whether the two are in one zone with nothing between them, at this instant. Monsters' hits and
 * casts need that. With a pathfinder, it is whether that knows a way, and from within it, false. */
TYD_API bool tyd_unit_has_line(tyd_ctx *ctx, const tyd_unit *unit, const tyd_unit *other);

/* The same for a point, on the floor that is nearest to the unit's height. */
TYD_API bool tyd_unit_has_line_to(tyd_ctx *ctx, const tyd_unit *unit, tyd_point point);

TYD_API uint64_t tyd_unit_party(const tyd_unit *unit);
TYD_API tyd_actor tyd_unit_target(const tyd_unit *unit);

/* Whether its level leaves the two in sight of each other, on the floors that are nearest to 0.
 * False unless the zone is on this core. */
TYD_API bool tyd_zone_has_line(tyd_ctx *ctx, tyd_actor zone, tyd_point a, tyd_point b);

/* Where a unit that is spawned at `wanted` stands, which is that very point if it is free.
 * TYD_NOT_FOUND unless the zone is on this core, TYD_INVALID. */
TYD_API tyd_status tyd_zone_nearest_free(tyd_ctx *ctx, tyd_actor zone, tyd_point wanted,
                                         tyd_point *found);

TYD_API double tyd_distance(tyd_point a, tyd_point b);

/* The calls below go by where each unit was at its last step. Each fills `found` as far as it has
 * room, and returns how many there are in all. */

/* Those that it sees, in the order that they entered. A monster sees only players. */
TYD_API size_t tyd_unit_seen(const tyd_unit *unit, tyd_actor *found, size_t room);

typedef enum tyd_who { TYD_PLAYERS = 1, TYD_MONSTERS = 2, TYD_EVERYONE = 3 } tyd_who;

/* Those within `radius`, the dead included, in any order. 0 unless the zone is on this core. */
TYD_API size_t tyd_zone_units_near(tyd_ctx *ctx, tyd_actor zone, tyd_who who, tyd_point centre,
                                   double radius, tyd_actor *found, size_t room);

#endif

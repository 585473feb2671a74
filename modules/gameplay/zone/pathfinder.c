/* Calls a TYD_PATHFINDER. */
#include "zone/pathfinder.h"

#include "common/defs.h"

enum { WAYPOINTS_FOLLOWED = 64 };

bool pathfinder_next(tyd_ctx *ctx, const struct body *body, tyd_point from, tyd_point goal,
                     tyd_point *waypoint) {
    struct zone *zone = body->zone;
    if (zone->is_in_pathfinder) return false; /* it has asked for a line, and so for itself */
    const tyd_export *export = tyd_export_at(ctx, zone->pathfinder);
    tyd_pathfinder_def def = EXPORT_VALUE(tyd_pathfinder_def, &export->def);
    tyd_path_query query = {zone->id, zone->def.map, body->unit->id, from, goal, export->def.name};
    *waypoint = goal;
    tyd_scope outer = tyd_module_enter(ctx, export->module);
    zone->is_in_pathfinder = true;
    bool has_way = def.next && def.next(ctx, &query, waypoint);
    zone->is_in_pathfinder = false;
    tyd_module_leave(ctx, outer);
    return has_way && is_inside(*waypoint, zone->def.half_size) && !points_match(*waypoint, from);
}

bool pathfinder_has_way(tyd_ctx *ctx, const struct body *body, tyd_point from, tyd_point goal) {
    for (int i = 0; i < WAYPOINTS_FOLLOWED && !points_match(from, goal); i++) {
        if (!pathfinder_next(ctx, body, from, goal, &from)) return false;
    }
    return true;
}

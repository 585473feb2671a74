/* A body's way across a level: its whole path, and how far along that it is. */
#pragma once

#include "zone/searches.h"

struct route {
    struct seeker seeker;
    spot goal;
    double slack;
    spot sought; /* the goal of the path or the search, which may be a little out of date */
    bool has_path;
    uint32_t next; /* the end of the present leg */
    struct path path;
    double from_height; /* of that leg */
    double to_height;
};

/* NULL if memory runs out. */
struct route *route_create(struct searches *searches, const struct level *level, tyd_actor unit);

/* NULL is allowed. */
void route_destroy(tyd_ctx *ctx, struct route *self);

/* Keeps what it has found, if that will still do. */
void route_aim(tyd_ctx *ctx, struct route *self, spot from, spot goal, double slack);

void route_forget(tyd_ctx *ctx, struct route *self);

typedef enum { ROUTE_GOES_ON, ROUTE_WAITS, ROUTE_HAS_ENDED } route_progress;

/* Gives the end of the next leg, from somewhere on the path, and sets that leg's heights. */
route_progress route_follow(tyd_ctx *ctx, struct route *self, spot from, tyd_point *to);

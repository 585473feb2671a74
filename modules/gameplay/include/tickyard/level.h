/* Levels: what blocks walking and sight in a zone. A zone's definition names a file, or lists
 * walls, or both. */
#ifndef TICKYARD_LEVEL_H
#define TICKYARD_LEVEL_H

#include <tickyard/unit.h>

/* The most walls of one zone, and the longest name of a level's file, in bytes. */
#define TYD_WALLS_MAX 1000
#define TYD_LEVEL_NAME_MAX 1023

/* A rectangle, by two opposite corners. With no width it is a line, which blocks too. */
typedef struct tyd_wall {
    double x0;
    double y0;
    double x1;
    double y1;
} tyd_wall;

#define TYD_WALLS(...) TYD_ITEMS(tyd_wall, __VA_ARGS__)

typedef struct tyd_level_info {
    tyd_point low; /* the corners of what it covers */
    tyd_point high;
    size_t regions;    /* no walk leads from one to another */
    char summary[160]; /* such as "a map of 40 by 30 tiles" */
} tyd_level_info;

struct tyd_zone_def;

/* Reads and bakes a definition's level as its zone would, and logs what is wrong with it. It
 * blocks, so call it from `on_prepare`: a bad level then fails the start, and a good one is baked
 * before anyone waits for it. `info` may be NULL.
 *
 * TYD_INVALID, TYD_NO_MEMORY, and TYD_NOT_FOUND without the module "game". */
TYD_API tyd_status tyd_level_check(tyd_ctx *ctx, const struct tyd_zone_def *def,
                                   tyd_level_info *info);

#endif

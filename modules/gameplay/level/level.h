/* A level: where units can stand, walk and see. It never changes once built, so all cores share
 * it. */
#pragma once

#include "level/geometry.h"

/* A point, and by its height, which of the floors there is meant. */
typedef struct {
    tyd_point at;
    double height;
} spot;

/* On whichever floor suits best. */
static inline spot spot_at(tyd_point at) {
    return (spot){at, NAN};
}

struct level;

struct level_ops {
    /* Whether two who stand there see each other. The order does not matter. */
    bool (*has_line)(const struct level *self, spot a, spot b);
};

struct level {
    const struct level_ops *ops;
};

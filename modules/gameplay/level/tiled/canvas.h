/* Takes a map's obstacles, in pixels. A map is gone through twice: to measure it, and to paint. */
#pragma once

#include "level/flat/paint.h"
#include "level/tiled/tilesets.h"

/* From one frame of reference to another. */
typedef struct {
    tyd_point x, y; /* where the axes go */
    tyd_point origin;
} transform;

static inline transform transform_to(tyd_point origin) {
    return (transform){{1, 0}, {0, 1}, origin};
}

struct canvas {
    struct tilesets *tilesets;
    problems *faults;
    tyd_point tile_size;
    bool is_isometric;
    struct flat *flat; /* NULL while measuring */
    double scale;      /* lengths in a pixel */

    size_t obstacles;
    bool has_fine_shapes; /* that do not fill whole tiles */
    size_t work;
};

/* Whether to stop, as there are problems or the work is past its bound. */
bool canvas_is_spent(struct canvas *self, place where);

/* `said` is what its layer says. These draw it if it blocks. */

/* `corner` is the top left of its cell. */
void canvas_take_tile(struct canvas *self, drawn_tile shown, tyd_point corner, verdict said,
                      place where);

void canvas_take_object(struct canvas *self, const cJSON *own, tyd_point offset, verdict said,
                        const char *path);

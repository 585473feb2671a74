/* The tilesets and templates that a map uses, each read once. */
#pragma once

#include "level/tiled/tree.h"

/* What custom properties say of a layer, an object or a tile. */
typedef struct {
    answer blocks;
    answer is_see_through;
} verdict;

verdict verdict_of(const cJSON *properties);

/* Warns of properties anywhere in a file that are nearly those. `root` may be NULL. */
void properties_doubt(const cJSON *root, const char *path, problems *faults);

/* The first, and where that says nothing, the second. */
static inline verdict verdict_or(verdict own, verdict other) {
    return (verdict){own.blocks ? own.blocks : other.blocks,
                     own.is_see_through ? own.is_see_through : other.is_see_through};
}

typedef struct {
    uint32_t id;
    verdict said;
    tyd_point size;      /* of its image, in pixels */
    const cJSON *shapes; /* the first that the Tile Collision Editor has drawn, or NULL */
} tile;

struct tileset {
    const char *path; /* of the file that it is in */
    const char *alignment;
    tyd_point offset;
    tile plain;  /* what any other is like */
    tile *tiles; /* by id */
    size_t tile_count;
};

/* Zero is empty, apart from the first two. */
struct tilesets {
    file_notes *files;
    problems *faults;
    struct linked_file *linked;
    struct placed_tileset *placed; /* the map's own, by their first gids */
    size_t placed_count;
};

/* False after adding problems. */
bool tilesets_read(struct tilesets *self, const cJSON *map, const char *path);
void tilesets_free(struct tilesets *self);

typedef struct {
    const struct tileset *set; /* NULL if no tileset has that gid */
    const tile *tile;
    uint32_t gid; /* with its flips */
} drawn_tile;

drawn_tile tilesets_find(const struct tilesets *self, uint32_t gid);

/* Gives the object of a template that a file names, and its tile if it has one. NULL after adding
 * a problem. */
const cJSON *tilesets_template(struct tilesets *self, place asker, const char *name,
                               drawn_tile *shown);

/* Goes through a map's layers, and chooses its grid. */
#include "level/tiled/map.h"

#include <stdio.h>
#include <string.h>

#include "common/input/hint.h"
#include "common/input/words.h"
#include "level/flat/build.h"
#include "level/tiled/canvas.h"
#include "level/tiled/gids.h"

/* How a name may begin, as in "Collision Layer". */
#define BLOCKING_START "colli"

/* A group of such a name tends to hold pictures of walls, arches among them. */
#define BLOCKING_LAYERS "wall|walls|obstacle|obstacles|blocked|solid"

/* A tile is cut this many times each way if any shape is finer than tiles. */
enum { FINE_CUTS = 4 };

/* What a level's summary has room for. */
enum { BLOCKERS_SIZE = 88 };

typedef struct {
    const char *path;
    const level_settings *settings;
    struct canvas canvas;
    box extent; /* in tiles */
    bool has_chunks;
    char blockers[BLOCKERS_SIZE]; /* the names of the layers that have obstacles */
} map_reader;

static place place_of(const map_reader *self, const cJSON *value) {
    return (place){self->path, json_line(value)};
}

static bool is_whole(double number, double least, double most) {
    return number >= least && number <= most && number == floor(number);
}

/* Of a layer, or of one of its chunks. */
static void take_tiles(map_reader *self, const cJSON *layer, const cJSON *piece, tyd_point offset,
                       verdict said) {
    struct canvas *canvas = &self->canvas;
    const cJSON *data = tree_get(piece, "data");
    if (!data) return;
    place where = place_of(self, piece);
    double width = tree_number(piece, "width", NAN), height = tree_number(piece, "height", NAN);
    tyd_point first = {tree_number(piece, "x", 0), tree_number(piece, "y", 0)};
    if (!is_whole(width, 0, CELLS_MAX) || !is_whole(height, 0, CELLS_MAX) ||
        width * height > CELLS_MAX || !is_whole(first.x, -CELLS_MAX, CELLS_MAX) ||
        !is_whole(first.y, -CELLS_MAX, CELLS_MAX)) {
        problems_add(canvas->faults, where,
                     "the layer \"%.80s\" needs a place, a width and a height, of %d tiles at most",
                     tree_text(layer, "name"), CELLS_MAX);
        return;
    }
    if (piece != layer) {
        box area = {first, {first.x + width, first.y + height}};
        self->extent = self->has_chunks ? box_join(self->extent, area) : area;
        self->has_chunks = true;
    }
    size_t columns = (size_t)width, count = columns * (size_t)height;
    uint32_t *gids = gids_read(layer, data, count, where, canvas->faults);
    canvas->work += count;
    for (size_t i = 0; gids && i < count && !canvas_is_spent(canvas, where); i++) {
        size_t column = i % columns, row = i / columns;
        tyd_point corner = {offset.x + (first.x + (double)column) * canvas->tile_size.x,
                            offset.y + (first.y + (double)row) * canvas->tile_size.y};
        if (gids[i] & TILE_NUMBER)
            canvas_take_tile(canvas, tilesets_find(canvas->tilesets, gids[i]), corner, said, where);
    }
    free(gids);
}

/* "Walls 2", "Copy of Walls" and "Walls copy" are more layers of walls. */
static span without_numbering(span name) {
    size_t start = strlen("copy of "), end = strlen(" copy");
    while (name.size > 0 && strchr("0123456789 _-.#()", name.at[name.size - 1])) name.size--;
    if (name.size > start && span_is((span){name.at, start}, "copy of "))
        return (span){name.at + start, name.size - start};
    if (name.size > end && span_is((span){name.at + name.size - end, end}, " copy"))
        name.size -= end;
    return name;
}

static void name_blocker(map_reader *self, const char *name) {
    size_t used = strlen(self->blockers), room = sizeof self->blockers - used;
    if (used > 0 && self->blockers[used - 1] == '.') return;
    if (name_fault(span_of(name)) || strlen(name) + strlen(", \"\", ...") >= room) {
        snprintf(self->blockers + used, room, "%s...", used ? ", " : "");
    } else {
        snprintf(self->blockers + used, room, "%s\"%s\"", used ? ", " : "", name);
    }
}

static bool is_blocking_name(const map_reader *self, const cJSON *layer, const char *key) {
    span name = span_of(tree_text(layer, key));
    if (self->settings->blocking[0]) return list_position(self->settings->blocking, name) >= 0;
    name = without_numbering(name);
    return span_is((span){name.at, MIN(name.size, strlen(BLOCKING_START))}, BLOCKING_START) ||
           (!tree_get(layer, "layers") && list_position(BLOCKING_LAYERS, name) >= 0);
}

/* One that is hidden counts too, as a layer of collisions usually is. */
static void take_layers(map_reader *self, const cJSON *group, tyd_point outer, verdict above) {
    struct canvas *canvas = &self->canvas;
    for (const cJSON *layer = tree_first(group, "layers"); layer; layer = layer->next) {
        place where = place_of(self, layer);
        bool is_named =
            is_blocking_name(self, layer, "name") || is_blocking_name(self, layer, "class");
        verdict named = {is_named ? SAID_YES : UNSAID, UNSAID};
        verdict said =
            verdict_or(verdict_of(tree_get(layer, "properties")), verdict_or(named, above));
        tyd_point offset = outer; /* an isometric layer's only moves its picture */
        if (!canvas->is_isometric) offset.x += tree_number(layer, "offsetx", 0);
        if (!canvas->is_isometric) offset.y += tree_number(layer, "offsety", 0);
        if (canvas_is_spent(canvas, where)) return;
        size_t earlier = canvas->obstacles;
        take_tiles(self, layer, layer, offset, said);
        const cJSON *each = tree_first(layer, "chunks");
        for (; each && !canvas_is_spent(canvas, where); each = each->next)
            take_tiles(self, layer, each, offset, said);
        for (each = tree_first(layer, "objects"); each && !canvas_is_spent(canvas, where);
             each = each->next)
            canvas_take_object(canvas, each, offset, said, self->path);
        if (!canvas->flat && canvas->obstacles > earlier)
            name_blocker(self, tree_text(layer, "name"));
        take_layers(self, layer, offset, said);
    }
}

static bool has_layer(const cJSON *group, span name, hint *advice) {
    for (const cJSON *layer = tree_first(group, "layers"); layer; layer = layer->next) {
        hint_offer(advice, tree_text(layer, "name"));
        if (span_is(name, tree_text(layer, "name")) || span_is(name, tree_text(layer, "class")) ||
            has_layer(layer, name, advice))
            return true;
    }
    return false;
}

static void check_blocking(const map_reader *self, const cJSON *map) {
    char typed[sizeof self->settings->blocking];
    for (span names = span_of(self->settings->blocking), name; list_next(&names, &name);) {
        snprintf(typed, sizeof typed, "%.*s", (int)name.size, name.at);
        hint advice = hint_for(typed, self->canvas.faults);
        if (!has_layer(map, name, &advice))
            problems_add(self->canvas.faults, (place){self->path, 0},
                         "its setting \"blocking\" names \"%.80s\", which is no layer; %s", typed,
                         hint_text(&advice));
    }
}

static const char *read_heading(map_reader *self, const cJSON *map) {
    const char *orientation = tree_text(map, "orientation"), *type = tree_text(map, "type");
    if (strcmp(type, "tileset") == 0 || strcmp(type, "template") == 0)
        return "this is a tileset or a template; name the map that uses it";
    if (!orientation[0]) return "this is not a Tiled map, as it has no \"orientation\"";
    self->canvas.is_isometric = strcmp(orientation, "isometric") == 0;
    if (!self->canvas.is_isometric && strcmp(orientation, "orthogonal") != 0)
        return "its orientation is neither \"orthogonal\" nor \"isometric\"; for a staggered or "
               "hexagonal map, "
               "draw the obstacles in an orthogonal one, or export a TYD_PATHFINDER";
    tyd_point size = {tree_number(map, "tilewidth", NAN), tree_number(map, "tileheight", NAN)};
    if (self->canvas.is_isometric) size.x = size.y; /* as its objects are measured */
    self->canvas.tile_size = size;
    self->canvas.scale = self->settings->measures.scale / size.x;
    self->extent.high =
        (tyd_point){tree_number(map, "width", NAN), tree_number(map, "height", NAN)};
    bool is_sound = is_whole(size.x, 1, 1e6) && is_whole(size.y, 1, 1e6) &&
                    is_whole(self->extent.high.x, 0, 1e9) && is_whole(self->extent.high.y, 0, 1e9);
    return is_sound ? NULL : "a map needs a width, a height, a tilewidth and a tileheight";
}

static struct flat *make_grid(const map_reader *self, wall_list walls, tyd_point tiles) {
    const struct canvas *canvas = &self->canvas;
    place whole = {self->path, 0};
    tyd_point size = {canvas->tile_size.x * canvas->scale, canvas->tile_size.y * canvas->scale};
    box bounds = {{self->extent.low.x * size.x, self->extent.low.y * size.y},
                  {self->extent.high.x * size.x, self->extent.high.y * size.y}};
    if (tiles.x * tiles.y < 1 || tiles.x * tiles.y > CELLS_MAX) {
        problems_add(canvas->faults, whole,
                     "the map has %.0f by %.0f tiles; a level has from 1 to %d in all", tiles.x,
                     tiles.y, CELLS_MAX);
        return NULL;
    }
    if (MIN(size.x, size.y) < 100 * CELL_MIN || !is_inside(bounds.low, TYD_LENGTH_MAX) ||
        !is_inside(bounds.high, TYD_LENGTH_MAX)) {
        problems_add(canvas->faults, whole,
                     "at its scale a tile is %g by %g; it must be 0.1 or more, and the map within "
                     "%.0f of the origin",
                     size.x, size.y, TYD_LENGTH_MAX);
        return NULL;
    }
    double cuts = canvas->has_fine_shapes ? FINE_CUTS : 1, extra = 2 * (double)walls.count;
    while (cuts > 1 && (tiles.x * cuts + extra) * (tiles.y * cuts + extra) > CELLS_MAX) cuts /= 2;
    struct flat *flat = flat_create(bounds, (uint32_t)(tiles.x * cuts), (uint32_t)(tiles.y * cuts),
                                    walls, whole, canvas->faults);
    if (flat) flat->pitch = MIN(size.x, size.y) / cuts;
    return flat;
}

static struct level *read_map(map_reader *self, const cJSON *map, wall_list walls) {
    struct canvas *canvas = &self->canvas;
    place whole = {self->path, 0};
    const char *fault = read_heading(self, map);
    if (fault) problems_add(canvas->faults, whole, "%s", fault);
    if (fault || !tilesets_read(canvas->tilesets, map, self->path)) return NULL;
    check_blocking(self, map);
    take_layers(self, map, (tyd_point){0, 0}, (verdict){UNSAID, UNSAID});
    size_t obstacles = canvas->obstacles;
    tyd_point tiles = {self->extent.high.x - self->extent.low.x,
                       self->extent.high.y - self->extent.low.y};
    if (canvas_is_spent(canvas, whole) || !(canvas->flat = make_grid(self, walls, tiles)))
        return NULL;

    struct level *level = &canvas->flat->level;
    level->is_tiled = true;
    take_layers(self, map, (tyd_point){0, 0}, (verdict){UNSAID, UNSAID});
    if (canvas_is_spent(canvas, whole)) {
        level->ops->free(level);
        return NULL;
    }
    if (obstacles + walls.count == 0)
        problems_warn(canvas->faults, whole,
                      "nothing in this map blocks; name a layer \"collision\", or give tiles, "
                      "objects or layers the property \"collides\"");
    snprintf(level->info.summary, sizeof level->info.summary,
             "a map of %.0f by %.0f tiles, with %zu obstacle%s%s%s", tiles.x, tiles.y, obstacles,
             obstacles == 1 ? "" : "s", self->blockers[0] ? " from " : "", self->blockers);
    return flat_finish(canvas->flat, whole, canvas->faults);
}

struct level *tiled_read(const level_source *source, const level_settings *settings,
                         const char *text, file_notes *files, problems *faults) {
    cJSON *map = tree_parse(text, source->path, faults);
    properties_doubt(map, source->path, faults);
    struct tilesets tilesets = {.files = files, .faults = faults};
    map_reader reader = {source->path, settings, .canvas = {&tilesets, .faults = faults}};
    struct level *level = map ? read_map(&reader, map, source->walls) : NULL;
    tilesets_free(&tilesets);
    cJSON_Delete(map);
    return level;
}

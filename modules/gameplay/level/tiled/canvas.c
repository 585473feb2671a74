/* Works out which tiles and objects block, and their shapes. */
#include "level/tiled/canvas.h"

#include <string.h>

#include "level/tiled/gids.h"

enum { WORK_MAX = 1 << 29, OBJECT_WORK = 64, ELLIPSE_POINTS = 32 };

bool canvas_is_spent(struct canvas *self, place where) {
    if (self->work > WORK_MAX && self->faults->count == 0)
        problems_add(self->faults, where, "the map has too many layers or large shapes; split it");
    return self->faults->count > 0;
}

static tyd_point apply(transform self, tyd_point point) {
    return (tyd_point){self.origin.x + point.x * self.x.x + point.y * self.y.x,
                       self.origin.y + point.x * self.x.y + point.y * self.y.y};
}

/* Does `inner`, and then `outer`. */
static transform within(transform outer, transform inner) {
    transform turn = {outer.x, outer.y, {0, 0}};
    return (transform){apply(turn, inner.x), apply(turn, inner.y), apply(outer, inner.origin)};
}

/* Rounded, so that right angles are exact and every libm agrees. */
static tyd_point direction_of(double degrees) {
    const double fineness = 1 << 30, angle = fmod(degrees, 360) * M_PI / 180;
    return (tyd_point){round(cos(angle) * fineness) / fineness,
                       round(sin(angle) * fineness) / fineness};
}

static bool is_on_grid(const struct canvas *self, tyd_point at) {
    return fabs(remainder(at.x, self->tile_size.x)) < SLACK &&
           fabs(remainder(at.y, self->tile_size.y)) < SLACK;
}

static uint32_t kind_of(verdict said) {
    return said.is_see_through == SAID_YES ? CELL_SEE_THROUGH : CELL_OPAQUE;
}

/* An object, with the template that gives whatever it lacks. */
typedef struct {
    const cJSON *own;
    const cJSON *base; /* or NULL */
    place where;
} object_view;

static const cJSON *get(object_view object, const char *key) {
    const cJSON *own = tree_get(object.own, key);
    return own ? own : tree_get(object.base, key);
}

static double number(object_view object, const char *key) {
    return tree_value(get(object, key), 0);
}

static bool is_a(object_view object, const char *key) {
    return get(object, key) && !cJSON_IsFalse(get(object, key));
}

/* There is room for as many numbers after the points, which it changes. */
static void draw(struct canvas *self, transform frame, tyd_point *points, shape drawn, verdict said,
                 place where) {
    bool is_coarse = drawn.is_filled;
    for (size_t i = 0; i < drawn.count; i++) points[i] = apply(frame, points[i]);
    for (size_t i = 0; i < drawn.count; i++) {
        tyd_point at = points[i], next = points[(i + 1) % drawn.count];
        if (!is_inside(at, 1e9)) {
            problems_add(self->faults, where,
                         "this has a place or a size that is no number, or is too large");
            return;
        }
        is_coarse = is_coarse && is_on_grid(self, at) && (at.x == next.x || at.y == next.y);
    }
    self->obstacles++;
    self->has_fine_shapes |= !is_coarse;
    self->work += OBJECT_WORK + drawn.count;
    if (!self->flat) return;
    for (size_t i = 0; i < drawn.count; i++)
        points[i] = (tyd_point){points[i].x * self->scale, points[i].y * self->scale};
    self->work +=
        flat_paint_shape(self->flat, drawn, kind_of(said), (double *)(points + drawn.count));
}

/* With no area it is a line, and with no size at all, nothing. */
static void draw_rectangle(struct canvas *self, transform frame, tyd_point size, verdict said,
                           place where) {
    tyd_point points[6] = {{0, 0}, {size.x, 0}, size, {0, size.y}};
    if (size.x != 0 || size.y != 0)
        draw(self, frame, points, (shape){points, 4, size.x != 0 && size.y != 0}, said, where);
}

static void draw_ellipse(struct canvas *self, transform frame, tyd_point size, verdict said,
                         place where) {
    tyd_point points[ELLIPSE_POINTS + ELLIPSE_POINTS / 2];
    for (int i = 0; i < ELLIPSE_POINTS; i++) {
        tyd_point out = direction_of(360.0 * i / ELLIPSE_POINTS);
        points[i] = (tyd_point){size.x * (1 + out.x) / 2, size.y * (1 + out.y) / 2};
    }
    draw(self, frame, points, (shape){points, ELLIPSE_POINTS, true}, said, where);
}

static void draw_points(struct canvas *self, transform frame, const cJSON *list, bool is_filled,
                        verdict said, place where) {
    size_t count = 0, room = (size_t)cJSON_GetArraySize(list);
    tyd_point *points = problems_need(self->faults, where, calloc(2 * room + 1, sizeof *points));
    for (const cJSON *each = list->child; each && points; each = each->next)
        points[count++] = (tyd_point){tree_number(each, "x", NAN), tree_number(each, "y", NAN)};
    if (count > 1)
        draw(self, frame, points, (shape){points, count, is_filled && count > 2}, said, where);
    free(points);
}

static transform frame_of(object_view object) {
    tyd_point along = direction_of(number(object, "rotation"));
    return (transform){along, {-along.y, along.x}, {number(object, "x"), number(object, "y")}};
}

static void draw_object(struct canvas *self, transform outer, object_view object, verdict said) {
    self->work += OBJECT_WORK;
    if (said.blocks != SAID_YES || is_a(object, "point") || is_a(object, "text")) return;
    transform frame = within(outer, frame_of(object));
    tyd_point size = {number(object, "width"), number(object, "height")};
    bool is_polygon = is_a(object, "polygon");
    if (is_polygon || is_a(object, "polyline")) {
        draw_points(self, frame, get(object, is_polygon ? "polygon" : "polyline"), is_polygon, said,
                    object.where);
    } else {
        bool is_round = is_a(object, "ellipse") && size.x != 0 && size.y != 0;
        (is_round ? draw_ellipse : draw_rectangle)(self, frame, size, said, object.where);
    }
}

/* The size of a tile's image, once it is flipped. */
static tyd_point size_of(drawn_tile shown) {
    tyd_point size = shown.tile->size;
    return shown.gid & FLIPS_DIAGONALLY ? (tyd_point){size.y, size.x} : size;
}

static transform flips_of(drawn_tile shown) {
    transform done = transform_to((tyd_point){0, 0});
    tyd_point size = size_of(shown);
    if (shown.gid & FLIPS_DIAGONALLY) done = (transform){{0, 1}, {1, 0}, {0, 0}};
    if (shown.gid & FLIPS_ACROSS) done = within((transform){{-1, 0}, {0, 1}, {size.x, 0}}, done);
    if (shown.gid & FLIPS_DOWN) done = within((transform){{1, 0}, {0, -1}, {0, size.y}}, done);
    return done;
}

/* `frame` starts at the top left of its image. */
static void draw_shapes(struct canvas *self, transform frame, drawn_tile shown, verdict said) {
    frame = within(frame, flips_of(shown));
    for (const cJSON *each = shown.tile->shapes; each; each = each->next) {
        object_view object = {each, NULL, {shown.set->path, json_line(each)}};
        if (canvas_is_spent(self, object.where)) return;
        draw_object(self, frame, object, verdict_or(verdict_of(get(object, "properties")), said));
    }
}

/* A layer's no holds for all its tiles. Otherwise a tile's word comes first, and to have shapes is
 * a yes. */
static verdict verdict_on(drawn_tile shown, verdict outer) {
    verdict said = shown.tile ? verdict_or(shown.tile->said, outer) : outer;
    if (!said.blocks && shown.tile && shown.tile->shapes) said.blocks = SAID_YES;
    if (outer.blocks == SAID_NO) said.blocks = SAID_NO;
    return said;
}

/* An isometric tile's shapes are drawn on its picture, and not on the ground. */
static bool has_shapes(const struct canvas *self, drawn_tile shown) {
    return shown.tile && shown.tile->shapes && !self->is_isometric;
}

void canvas_take_tile(struct canvas *self, drawn_tile shown, tyd_point corner, verdict said,
                      place where) {
    said = verdict_on(shown, said);
    if (said.blocks != SAID_YES) return;
    tyd_point size = self->tile_size;
    if (has_shapes(self, shown)) {
        tyd_point origin = {corner.x + shown.set->offset.x,
                            corner.y + size.y - size_of(shown).y + shown.set->offset.y};
        draw_shapes(self, transform_to(origin), shown, said);
    } else if (!is_on_grid(self, corner)) {
        draw_rectangle(self, transform_to(corner), size, said, where);
    } else {
        double scale = self->scale;
        box area = {{corner.x * scale, corner.y * scale},
                    {(corner.x + size.x) * scale, (corner.y + size.y) * scale}};
        self->obstacles++;
        if (self->flat) self->work += flat_paint_box(self->flat, area, kind_of(said));
    }
}

/* Which point of its image a tile object's place is, as shares of its size. */
static tyd_point anchor_of(drawn_tile shown) {
    const char *word = shown.set ? shown.set->alignment : "";
    if (!word[0] || strcmp(word, "unspecified") == 0) word = "bottomleft";
    return (tyd_point){strstr(word, "left")    ? 0
                       : strstr(word, "right") ? 1
                                               : 0.5,
                       strstr(word, "top")      ? 0
                       : strstr(word, "bottom") ? 1
                                                : 0.5};
}

static void draw_tile_object(struct canvas *self, transform outer, object_view object,
                             drawn_tile shown, verdict said) {
    if (said.blocks != SAID_YES) return;
    transform frame = within(outer, frame_of(object));
    tyd_point image = shown.tile ? size_of(shown) : self->tile_size, anchor = anchor_of(shown);
    tyd_point size = {number(object, "width"), number(object, "height")};
    if (size.x == 0 && size.y == 0) size = image;
    if (self->is_isometric) size = self->tile_size, anchor = (tyd_point){1, 1};
    frame = within(frame, transform_to((tyd_point){-anchor.x * size.x, -anchor.y * size.y}));
    if (has_shapes(self, shown)) {
        transform stretch = {{size.x / image.x, 0}, {0, size.y / image.y}, {0, 0}};
        draw_shapes(self, within(within(frame, stretch), transform_to(shown.set->offset)), shown,
                    said);
    } else {
        draw_rectangle(self, frame, size, said, object.where);
    }
}

void canvas_take_object(struct canvas *self, const cJSON *own, tyd_point offset, verdict said,
                        const char *path) {
    object_view object = {own, NULL, {path, json_line(own)}};
    drawn_tile shown = {0};
    const char *template = tree_text(own, "template");
    if (template[0])
        object.base = tilesets_template(self->tilesets, object.where, template, &shown);
    double gid = tree_number(own, "gid", 0);
    if (gid >= 1 && gid <= UINT32_MAX) shown = tilesets_find(self->tilesets, (uint32_t)gid);
    verdict its = verdict_or(verdict_of(tree_get(own, "properties")),
                             verdict_of(tree_get(object.base, "properties")));
    if (shown.gid) {
        draw_tile_object(self, transform_to(offset), object, shown,
                         verdict_or(its, verdict_on(shown, said)));
    } else {
        draw_object(self, transform_to(offset), object, verdict_or(its, said));
    }
}

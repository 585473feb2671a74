/* A* across a flat level. The goal is always in the start's region, so no search is in vain. */
#include "level/flat/search.h"

#include "level/flat/frontier.h"

/* The half-width of a smoothed path, in cells. It fits through a gap of one. */
#define ROOMY 0.4

/* To overrate what is left saves most of the visits, and costs little once a path is smoothed. */
#define EAGERNESS 1.2

/* A check of a line costs about as much as this many visits. */
enum { LINE_COST = 2 };

typedef enum { BY_STRAIGHT_LINE, BY_CORNERS, BY_CELLS } method;

typedef struct {
    struct search search;
    const struct flat *flat;
    tyd_point from, to;
    method way;
    bool has_started;
    uint32_t goal; /* its cell, or the number after the last corner's */
    struct frontier frontier;
} flat_search;

static void free_search(struct search *search) {
    frontier_free(&((flat_search *)search)->frontier);
    free(search);
}

bool flat_begin_search(const struct level *level, struct search **search, spot from, spot wanted) {
    flat_search *self = *search ? (flat_search *)*search : calloc(1, sizeof *self);
    if (!self) return false;
    *search = &self->search;
    self->search.free = free_search;
    self->flat = flat_of(level);
    self->from = from.at;
    self->to = flat_approach(level, from, wanted).at;
    self->has_started = false;
    self->way = flat_can_walk(self->flat, self->from, self->to) ? BY_STRAIGHT_LINE
                : self->flat->corners                           ? BY_CORNERS
                                                                : BY_CELLS;
    return true;
}

static tyd_point point_of(const flat_search *self, uint32_t node) {
    const struct flat *flat = self->flat;
    if (self->way == BY_CORNERS) return node == self->goal ? self->to : flat->corners[node];
    return (tyd_point){axis_middle(&flat->x, node / flat->y.count),
                       axis_middle(&flat->y, node % flat->y.count)};
}

/* `from` is NO_NODE for the start. Returns the work. */
static int64_t visit_corner(flat_search *self, uint32_t from) {
    const struct flat *flat = self->flat;
    tyd_point here = from == NO_NODE ? self->from : flat->corners[from];
    double cost = from == NO_NODE ? 0 : self->frontier.nodes[from].cost;
    int64_t lines = 0;
    for (uint32_t each = 0; each <= self->goal; each++) {
        bool is_known = from != NO_NODE && each != self->goal;
        if (is_known && !(flat->links[from][each / 64] >> each % 64 & 1)) continue;
        tyd_point there = point_of(self, each);
        double total = cost + distance(here, there);
        if (!frontier_wants(&self->frontier, each, total)) continue;
        lines += !is_known;
        if (is_known || flat_can_walk(flat, here, there))
            frontier_add(&self->frontier, each, from, total, distance(there, self->to));
    }
    return 1 + self->goal / 32 + LINE_COST * lines;
}

/* The length of the shortest way in steps of 45°. */
static double octile_distance(tyd_point a, tyd_point b) {
    double across = fabs(a.x - b.x), down = fabs(a.y - b.y);
    return MAX(across, down) + (M_SQRT2 - 1) * MIN(across, down);
}

/* Off the edge, a column or row has wrapped round. */
static bool is_free(const struct flat *flat, uint32_t column, uint32_t row) {
    return column < flat->x.count && row < flat->y.count &&
           flat->cells[flat_index(flat, column, row)] >= CELL_FREE;
}

static int64_t visit_cell(flat_search *self, uint32_t from) {
    const struct flat *flat = self->flat;
    uint32_t column = from / flat->y.count, row = from % flat->y.count;
    tyd_point here = point_of(self, from);
    for (uint32_t x = column - 1; x != column + 2; x++) {
        for (uint32_t y = row - 1; y != row + 2; y++) {
            if (!is_free(flat, x, y) || !is_free(flat, x, row) || !is_free(flat, column, y))
                continue;
            tyd_point there = {axis_middle(&flat->x, x), axis_middle(&flat->y, y)};
            double total = self->frontier.nodes[from].cost + octile_distance(here, there);
            uint32_t node = flat_index(flat, x, y);
            if (frontier_wants(&self->frontier, node, total))
                frontier_add(&self->frontier, node, from, total,
                             EAGERNESS * octile_distance(there, self->to));
        }
    }
    return 1;
}

static bool start(flat_search *self, int64_t *budget) {
    const struct flat *flat = self->flat;
    bool has_corners = self->way == BY_CORNERS;
    self->goal = has_corners ? flat->corner_count : flat_index_at(flat, self->to);
    if (!frontier_reset(&self->frontier,
                        has_corners ? self->goal + 1 : (size_t)flat->x.count * flat->y.count))
        return false;
    if (has_corners) {
        *budget -= visit_corner(self, NO_NODE);
    } else {
        frontier_add(&self->frontier, flat_index_at(flat, self->from), NO_NODE, 0, 0);
    }
    return true;
}

/* The points from the start to the goal, each a clear line from the one before. */
typedef struct {
    const struct flat *flat;
    tyd_point *points;
    size_t last;
    int64_t work;
} trail;

/* Each end may be anywhere in its cell, and so too near to a wall for a wide line. */
static bool is_roomy(trail *self, size_t a, size_t b) {
    const struct flat *flat = self->flat;
    double half_width = MAX(ROOMY * flat->pitch, WALK_GAP);
    tyd_point from = self->points[a], to = self->points[b];
    if ((a == 0 && !flat_is_clear(flat, from, from, half_width, CELL_FREE)) ||
        (b == self->last && !flat_is_clear(flat, to, to, half_width, CELL_FREE)))
        half_width = WALK_GAP;
    self->work += LINE_COST + (int64_t)(b - a) / 16;
    return flat_is_clear(flat, from, to, half_width, CELL_FREE);
}

/* A far point that can be walked to straight from one, found by doubling and then halving. */
static size_t furthest_from(trail *self, size_t from) {
    size_t good = from + 1, bad = self->last + 1;
    while (good + 1 < bad) {
        size_t tried =
            bad > self->last ? MIN(2 * good - from, self->last) : good + (bad - good) / 2;
        *(is_roomy(self, from, tried) ? &good : &bad) = tried;
    }
    return good;
}

/* That overshoots the corner that hides the rest, so this draws the turn back to it. */
static size_t draw_back(trail *self, size_t from, size_t turn, size_t next) {
    size_t good = turn;
    for (size_t bad = from; bad + 1 < good;) {
        size_t tried = bad + (good - bad) / 2;
        *(is_roomy(self, tried, next) ? &good : &bad) = tried;
    }
    return good == turn || is_roomy(self, from, good) ? good : turn;
}

static void smooth(trail *self, struct path *path) {
    size_t from = 0, turn = furthest_from(self, 0);
    while (turn < self->last && !path->is_cut) {
        size_t next = furthest_from(self, turn);
        from = draw_back(self, from, turn, next);
        path_add(path, (spot){self->points[from], 0});
        turn = next;
    }
    path_add(path, (spot){self->points[self->last], 0});
}

static void retrace(const flat_search *self, int64_t *budget, struct path *path) {
    const struct node *nodes = self->frontier.nodes;
    size_t count = 0;
    for (uint32_t node = self->goal; node != NO_NODE; node = nodes[node].parent) count++;
    trail found = {self->flat, malloc((count + 2) * sizeof(tyd_point)), .last = count + 1};
    if (!found.points) return;
    found.points[0] = self->from;
    found.points[found.last] = self->to;
    size_t at = count;
    for (uint32_t node = self->goal; node != NO_NODE; node = nodes[node].parent)
        found.points[at--] = point_of(self, node);
    if (self->way == BY_CELLS) smooth(&found, path);
    for (at = 1; self->way == BY_CORNERS && at <= count; at++)
        path_add(path, (spot){found.points[at], 0});
    *budget -= found.work;
    free(found.points);
}

bool flat_resume_search(struct search *search, int64_t *budget, struct path *path) {
    flat_search *self = (flat_search *)search;
    if (self->way == BY_STRAIGHT_LINE) {
        path_add(path, (spot){self->to, 0});
        return true;
    }
    while (*budget > 0) {
        if (!self->has_started && !(self->has_started = start(self, budget))) return true;
        uint32_t node = frontier_visit(&self->frontier);
        if (node == self->goal) retrace(self, budget, path);
        if (node == self->goal || (node == NO_NODE && self->way == BY_CELLS)) return true;
        if (node == NO_NODE) { /* a gap is too narrow for the room that corners are given */
            self->way = BY_CELLS;
            self->has_started = false;
        } else {
            *budget -= (self->way == BY_CORNERS ? visit_corner : visit_cell)(self, node);
        }
    }
    return false;
}

/* A* across a flat level. The goal is always in the start's region, so no search is in vain. */
#include "level/flat/search.h"

#include "level/flat/frontier.h"
#include "level/flat/nearest.h"
#include "level/flat/trail.h"

/* To overrate what is left saves most of the visits, and costs little once a path is smoothed. */
#define EAGERNESS 1.2

/* The budget for a look round the goal that is too short to count. */
enum { GLANCE = 8 };

typedef enum { BY_CORNERS, BY_CELLS } method;
typedef enum { APPROACHING, GOING_STRAIGHT, SEARCHING, RETRACING, SMOOTHING, ENDED } search_stage;

typedef struct {
    struct search search;
    const struct flat *flat;
    tyd_point from, to;
    search_stage stage;
    method way;
    bool has_started;
    uint32_t goal;     /* its cell, or the number after the last corner's */
    uint32_t retraced; /* the next node for the trail */
    struct scan scan;
    struct frontier frontier;
    struct trail trail;
} flat_search;

static void free_search(struct search *search) {
    frontier_free(&((flat_search *)search)->frontier);
    trail_free(&((flat_search *)search)->trail);
    free(search);
}

static void approach(flat_search *self, int64_t *budget) {
    if (!scan_resume(&self->scan, budget)) return;
    self->to = self->scan.found;
    self->stage = flat_can_walk(self->flat, self->from, self->to) ? GOING_STRAIGHT : SEARCHING;
}

bool flat_begin_search(const struct level *level, struct search **search, spot from, spot wanted) {
    flat_search *self = *search ? (flat_search *)*search : calloc(1, sizeof *self);
    if (!self) return false;
    *search = &self->search;
    self->search.free = free_search;
    self->flat = flat_of(level);
    self->from = from.at;
    self->stage = APPROACHING;
    self->way = self->flat->corners ? BY_CORNERS : BY_CELLS;
    self->has_started = false;
    self->scan = scan_begin(self->flat, from.at, wanted.at, INFINITY);
    trail_reset(&self->trail, self->flat);
    approach(self, &(int64_t){GLANCE});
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

/* These three go on while the budget lasts. If memory runs out they end the search, with no path.
 */

static void search_on(flat_search *self, int64_t *budget) {
    while (*budget > 0 && self->stage == SEARCHING) {
        if (!self->has_started && !(self->has_started = start(self, budget))) {
            self->stage = ENDED;
            return;
        }
        uint32_t node = self->retraced = frontier_visit(&self->frontier);
        if (node == self->goal) {
            self->stage = self->way == BY_CORNERS || trail_prepend(&self->trail, self->to)
                              ? RETRACING
                              : ENDED;
        } else if (node != NO_NODE) {
            *budget -= (self->way == BY_CORNERS ? visit_corner : visit_cell)(self, node);
        } else if (self->way == BY_CELLS) {
            self->stage = ENDED;
        } else { /* a gap is too narrow for the room that corners are given */
            self->way = BY_CELLS;
            self->has_started = false;
        }
    }
}

static void retrace(flat_search *self, int64_t *budget) {
    for (size_t steps = 1; self->retraced != NO_NODE; steps++) {
        if (steps % STEPS_PER_NODE == 0 && --*budget < 0) return;
        if (!trail_prepend(&self->trail, point_of(self, self->retraced))) {
            self->stage = ENDED;
            return;
        }
        self->retraced = self->frontier.nodes[self->retraced].parent;
    }
    self->stage = trail_prepend(&self->trail, self->from) ? SMOOTHING : ENDED;
}

static void smooth(flat_search *self, int64_t *budget, struct path *path) {
    if (self->way == BY_CELLS && !trail_smooth(&self->trail, budget)) return;
    trail_add_to(&self->trail, path);
    self->stage = ENDED;
}

bool flat_resume_search(struct search *search, int64_t *budget, struct path *path) {
    flat_search *self = (flat_search *)search;
    if (self->stage == APPROACHING) approach(self, budget);
    if (self->stage == GOING_STRAIGHT) {
        path_add(path, (spot){self->to, 0});
        return true;
    }
    if (self->stage == SEARCHING) search_on(self, budget);
    if (self->stage == RETRACING) retrace(self, budget);
    if (self->stage == SMOOTHING) smooth(self, budget, path);
    return self->stage == ENDED;
}

/* Looks at the columns on each side of the point in turn, until none can have a nearer cell. */
#include "level/flat/nearest.h"

enum { ANY_REGION = 0 };

/* To look at so many cells costs about as much as to visit a node. */
enum { CELLS_PER_NODE = 32 };

static double squared_gap(const axis *along, uint32_t cell, double at) {
    double gap = at - clamp(at, along->cuts[cell], along->cuts[cell + 1]);
    return gap * gap;
}

/* These two return whether cells further on could still be nearer. */

static bool scan_cell(struct scan *self, uint32_t column, uint32_t row, double across) {
    self->cells++;
    double gap = across + squared_gap(&self->flat->y, row, self->wanted.y);
    if (gap >= self->least) return false;
    uint32_t cell = self->flat->cells[flat_index(self->flat, column, row)];
    if (self->region == ANY_REGION ? cell < CELL_FREE : cell != self->region) return true;
    self->least = gap;
    self->has_best = true;
    self->column = column;
    self->row = row;
    return false;
}

static bool scan_column(struct scan *self, uint32_t column) {
    if (column < self->range.first_column || column > self->range.last_column) return false;
    double across = squared_gap(&self->flat->x, column, self->wanted.x);
    if (across >= self->least) return false;
    for (uint32_t row = self->first_row; row <= self->range.last_row; row++) {
        if (!scan_cell(self, column, row, across)) break;
    }
    for (uint32_t row = self->first_row; row-- > self->range.first_row;) {
        if (!scan_cell(self, column, row, across)) break;
    }
    return true;
}

static double margin_of(const axis *along, uint32_t cell) {
    return MIN(MARGIN, (along->cuts[cell + 1] - along->cuts[cell]) / 2);
}

/* Well inside the cell, but with no step to the side unless an obstacle is there too. */
static tyd_point settle_in(const struct flat *self, uint32_t column, uint32_t row,
                           tyd_point wanted) {
    box cell = {{self->x.cuts[column], self->y.cuts[row]},
                {self->x.cuts[column + 1], self->y.cuts[row + 1]}};
    tyd_point margin = {margin_of(&self->x, column), margin_of(&self->y, row)};
    tyd_point inner = {clamp(wanted.x, cell.low.x + margin.x, cell.high.x - margin.x),
                       clamp(wanted.y, cell.low.y + margin.y, cell.high.y - margin.y)};
    const tyd_point nearer[] = {{inner.x, wanted.y}, {wanted.x, inner.y}};
    for (size_t i = 0; i < COUNT_OF(nearer); i++) {
        if (box_holds(cell, nearer[i]) &&
            flat_is_clear(self, nearer[i], nearer[i], MIN(margin.x, margin.y) - SIGHT_GAP,
                          CELL_FREE))
            return nearer[i];
    }
    return inner;
}

static uint32_t nearest_among(const axis *along, double at, uint32_t first, uint32_t last) {
    uint32_t found = axis_find(along, at);
    return MIN(MAX(found, first), last);
}

static struct scan scan_region(const struct flat *flat, uint32_t region, tyd_point wanted) {
    if (box_holds(flat_bounds(flat), wanted) && flat_can_walk(flat, wanted, wanted) &&
        (region == ANY_REGION || flat->cells[flat_index_at(flat, wanted)] == region))
        return (struct scan){.found = wanted};
    cell_range range = region == ANY_REGION
                           ? (cell_range){0, flat->x.count - 1, 0, flat->y.count - 1}
                           : flat->regions[region - CELL_FREE];
    return (struct scan){
        .flat = flat,
        .wanted = wanted,
        .region = region,
        .range = range,
        .first_column = nearest_among(&flat->x, wanted.x, range.first_column, range.last_column),
        .first_row = nearest_among(&flat->y, wanted.y, range.first_row, range.last_row),
        .goes_right = true,
        .goes_left = true,
        .least = INFINITY};
}

struct scan scan_begin(const struct flat *flat, tyd_point from, tyd_point wanted, double within) {
    uint32_t region = flat->cells[flat_index_at(flat, from)];
    if (region < CELL_FREE) return (struct scan){.found = from};
    struct scan self = scan_region(flat, region, wanted);
    if (self.goes_right) self.found = from;
    self.least = (within + SLACK) * (within + SLACK);
    return self;
}

bool scan_resume(struct scan *self, int64_t *budget) {
    for (self->cells = 0; self->goes_right || self->goes_left; self->step++) {
        if (self->cells / CELLS_PER_NODE >= *budget) break;
        self->goes_right = self->goes_right && scan_column(self, self->first_column + self->step);
        self->goes_left = self->goes_left && self->step < self->first_column &&
                          scan_column(self, self->first_column - self->step - 1);
    }
    *budget -= self->cells / CELLS_PER_NODE;
    if (self->goes_right || self->goes_left) return false;
    if (self->has_best) self->found = settle_in(self->flat, self->column, self->row, self->wanted);
    return true;
}

static spot finish(struct scan self) {
    scan_resume(&self, &(int64_t){INT64_MAX});
    return (spot){self.found, 0};
}

spot flat_place(const struct level *level, spot wanted, double usual) {
    return finish(scan_region(flat_of(level), ANY_REGION, wanted.at));
}

spot flat_approach(const struct level *level, spot from, spot wanted, double within) {
    return finish(scan_begin(flat_of(level), from.at, wanted.at, within));
}

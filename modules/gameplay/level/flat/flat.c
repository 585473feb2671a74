/* Answers what needs no search: lines, nearest places and outlines. */
#include "level/flat/flat.h"

enum { ANY_REGION = 0, CELLS_PER_TRACE = 256 };

static bool is_before(tyd_point a, tyd_point b) {
    return a.x < b.x || (a.x == b.x && a.y < b.y);
}

/* It goes through the columns from the left, whichever end is first, so that rounding can't make a
 * line clear one way only. */
bool flat_is_clear(const struct flat *self, tyd_point a, tyd_point b, double half_width,
                   uint32_t least) {
    tyd_point left = is_before(a, b) ? a : b, right = is_before(a, b) ? b : a;
    const double *xs = self->x.cuts, *ys = self->y.cuts;
    double slope = right.x - left.x > SLACK ? (right.y - left.y) / (right.x - left.x) : NAN;
    uint32_t row = axis_find(&self->y, left.y);
    for (uint32_t column = axis_find(&self->x, left.x - half_width);; column++) {
        double enters = left.y, leaves = right.y;
        if (!isnan(slope)) {
            enters += (clamp(xs[column] - half_width, left.x, right.x) - left.x) * slope;
            leaves -= (right.x - clamp(xs[column + 1] + half_width, left.x, right.x)) * slope;
        }
        double low = MIN(enters, leaves) - half_width, high = MAX(enters, leaves) + half_width;
        while (row > 0 && ys[row] > low) row--;
        while (row + 1 < self->y.count && ys[row + 1] <= low) row++;
        const uint32_t *cells = &self->cells[flat_index(self, column, 0)];
        for (uint32_t each = row; each < self->y.count && ys[each] <= high; each++) {
            if (cells[each] < least) return false;
        }
        if (column + 1 == self->x.count || xs[column + 1] > right.x + half_width) return true;
    }
}

bool flat_has_line(const struct level *level, spot a, spot b) {
    const struct flat *self = flat_of(level);
    return flat_is_clear(self, a.at, b.at, SIGHT_GAP, CELL_SEE_THROUGH);
}

typedef struct {
    const struct flat *flat;
    tyd_point wanted;
    uint32_t region;
    cell_range range;
    double least; /* the squared distance to the best cell so far */
    uint32_t column, row;
} scan;

static double squared_gap(const axis *along, uint32_t cell, double at) {
    double gap = at - clamp(at, along->cuts[cell], along->cuts[cell + 1]);
    return gap * gap;
}

/* These two return whether cells further on could still be nearer. */

static bool scan_cell(scan *self, uint32_t column, uint32_t row, double across) {
    double gap = across + squared_gap(&self->flat->y, row, self->wanted.y);
    if (gap >= self->least) return false;
    uint32_t cell = self->flat->cells[flat_index(self->flat, column, row)];
    if (self->region == ANY_REGION ? cell < CELL_FREE : cell != self->region) return true;
    self->least = gap;
    self->column = column;
    self->row = row;
    return false;
}

static bool scan_column(scan *self, uint32_t column, uint32_t middle) {
    if (column < self->range.first_column || column > self->range.last_column) return false;
    double across = squared_gap(&self->flat->x, column, self->wanted.x);
    if (across >= self->least) return false;
    for (uint32_t row = middle; row <= self->range.last_row; row++) {
        if (!scan_cell(self, column, row, across)) break;
    }
    for (uint32_t row = middle; row-- > self->range.first_row;) {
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

static spot nearest_in(const struct flat *self, uint32_t region, tyd_point wanted) {
    if (box_holds(flat_bounds(self), wanted) && flat_can_walk(self, wanted, wanted) &&
        (region == ANY_REGION || self->cells[flat_index_at(self, wanted)] == region))
        return (spot){wanted, 0};
    cell_range range = region == ANY_REGION
                           ? (cell_range){0, self->x.count - 1, 0, self->y.count - 1}
                           : self->regions[region - CELL_FREE];
    scan all = {self, wanted, region, range, .least = INFINITY};
    uint32_t column = nearest_among(&self->x, wanted.x, range.first_column, range.last_column);
    uint32_t row = nearest_among(&self->y, wanted.y, range.first_row, range.last_row);
    bool goes_right = true, goes_left = true;
    for (uint32_t step = 0; goes_right || goes_left; step++) {
        goes_right = goes_right && scan_column(&all, column + step, row);
        goes_left = goes_left && step < column && scan_column(&all, column - step - 1, row);
    }
    return (spot){settle_in(self, all.column, all.row, wanted), 0};
}

spot flat_place(const struct level *level, spot wanted, double usual) {
    return nearest_in(flat_of(level), ANY_REGION, wanted.at);
}

spot flat_approach(const struct level *level, spot from, spot wanted) {
    const struct flat *self = flat_of(level);
    uint32_t region = self->cells[flat_index_at(self, from.at)];
    return region < CELL_FREE ? from : nearest_in(self, region, wanted.at);
}

/* Where the run of like cells that starts at a row ends, or that row if none starts there. */
static uint32_t run_end(const struct flat *self, uint32_t column, uint32_t row, uint32_t kind) {
    if (column >= self->x.count) return row;
    const uint32_t *cells = &self->cells[flat_index(self, column, 0)];
    if (row > 0 && cells[row - 1] == kind) return row;
    while (row < self->y.count && cells[row] == kind) row++;
    return row;
}

/* A rectangle is a run in one column, with the same runs to its right. */
size_t flat_trace(const struct level *level, size_t cursor, outline *found) {
    const struct flat *self = flat_of(level);
    size_t count = (size_t)self->x.count * self->y.count;
    CHECK(self->y.count > 0);
    *found = (outline){.count = 0};
    for (size_t stop = MIN(cursor + CELLS_PER_TRACE, count); cursor < stop && !found->count;
         cursor++) {
        uint32_t kind = self->cells[cursor];
        if (kind >= CELL_FREE) continue;
        uint32_t column = (uint32_t)(cursor / self->y.count), last = column;
        uint32_t row = (uint32_t)(cursor % self->y.count), end = run_end(self, column, row, kind);
        if (end == row || (column > 0 && run_end(self, column - 1, row, kind) == end)) continue;
        while (run_end(self, last + 1, row, kind) == end) last++;
        double x0 = self->x.cuts[column], x1 = self->x.cuts[last + 1];
        double y0 = self->y.cuts[row], y1 = self->y.cuts[end];
        *found = (outline){{{x0, y0}, {x1, y0}, {x1, y1}, {x0, y1}},
                           .count = 4,
                           .is_see_through = kind == CELL_SEE_THROUGH};
    }
    return cursor < count ? cursor : 0;
}

/* Answers what needs no search: lines and outlines. */
#include "level/flat/flat.h"

enum { CELLS_PER_TRACE = 256 };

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
    return box_holds(flat_bounds(self), a.at) && box_holds(flat_bounds(self), b.at) &&
           flat_is_clear(self, a.at, b.at, SIGHT_GAP, CELL_SEE_THROUGH);
}

bool flat_has_straight_way(const struct level *level, spot from, tyd_point to) {
    return box_holds(flat_bounds(flat_of(level)), to) && flat_can_walk(flat_of(level), from.at, to);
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

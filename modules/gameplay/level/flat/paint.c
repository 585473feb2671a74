/* Cuts a flat level into cells, and blocks those that obstacles cover. */
#include "level/flat/paint.h"

static int by_value(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

/* A line must be thick enough to have a cell, whatever cuts are left out near it. */
static box thick_box_of(tyd_wall wall) {
    box area = box_of_wall(wall);
    if (area.high.x - area.low.x < 4 * CELL_MIN)
        area.low.x -= 2 * CELL_MIN, area.high.x += 2 * CELL_MIN;
    if (area.high.y - area.low.y < 4 * CELL_MIN)
        area.low.y -= 2 * CELL_MIN, area.high.y += 2 * CELL_MIN;
    return area;
}

/* It has `extra` cuts already, in any order, and room for the even ones. */
static void cut_axis(axis *self, size_t extra, double low, double high, uint32_t cells) {
    for (uint32_t i = 0; i < cells; i++) self->cuts[extra + i] = low + (high - low) * i / cells;
    size_t count = extra + cells;
    for (size_t i = 0; i < extra; i++) self->cuts[i] = MAX(self->cuts[i], low);
    qsort(self->cuts, count, sizeof *self->cuts, by_value);
    self->count = 1;
    for (size_t i = 1; i < count && self->cuts[i] <= high - CELL_MIN; i++) {
        if (self->cuts[i] >= self->cuts[self->count - 1] + CELL_MIN)
            self->cuts[self->count++] = self->cuts[i];
    }
    self->cuts[self->count] = high;
}

bool flat_cut(struct flat *self, box bounds, uint32_t columns, uint32_t rows, const tyd_wall *walls,
              size_t wall_count) {
    self->level.info.low = bounds.low;
    self->level.info.high = bounds.high;
    self->x.cuts = calloc(columns + 2 * wall_count + 1, sizeof(double));
    self->y.cuts = calloc(rows + 2 * wall_count + 1, sizeof(double));
    if (!self->x.cuts || !self->y.cuts) return false;
    for (size_t i = 0; i < wall_count; i++) {
        box area = thick_box_of(walls[i]);
        self->x.cuts[2 * i] = area.low.x, self->x.cuts[2 * i + 1] = area.high.x;
        self->y.cuts[2 * i] = area.low.y, self->y.cuts[2 * i + 1] = area.high.y;
    }
    cut_axis(&self->x, 2 * wall_count, bounds.low.x, bounds.high.x, columns);
    cut_axis(&self->y, 2 * wall_count, bounds.low.y, bounds.high.y, rows);
    size_t count = (size_t)self->x.count * self->y.count;
    if (!(self->cells = malloc(count * sizeof *self->cells))) return false;
    for (size_t i = 0; i < count; i++) self->cells[i] = CELL_FREE;
    return true;
}

static uint32_t nearest_cut(const axis *along, double at) {
    uint32_t cell = axis_find(along, at);
    return cell + (at > axis_middle(along, cell));
}

static size_t paint_rows(struct flat *self, uint32_t column, uint32_t first, uint32_t end,
                         uint32_t kind) {
    uint32_t *cells = &self->cells[flat_index(self, column, 0)];
    for (uint32_t row = first; row < end; row++) cells[row] = MIN(cells[row], kind);
    return end > first ? end - first : 1;
}

size_t flat_paint_box(struct flat *self, box area, uint32_t kind) {
    uint32_t first = nearest_cut(&self->y, area.low.y), end = nearest_cut(&self->y, area.high.y);
    uint32_t right = nearest_cut(&self->x, area.high.x);
    size_t work = 1;
    for (uint32_t column = nearest_cut(&self->x, area.low.x); column < right; column++)
        work += paint_rows(self, column, first, end, kind);
    return work;
}

size_t flat_paint_wall(struct flat *self, tyd_wall wall) {
    return flat_paint_box(self, thick_box_of(wall), CELL_OPAQUE);
}

/* The cells of a column that come within `reach` of a span, or with less than 0, that it enters so
 * far. */
static size_t paint_span(struct flat *self, uint32_t column, double a, double b, double reach,
                         uint32_t kind) {
    double low = MIN(a, b) - reach, high = MAX(a, b) + reach;
    if (high < self->y.cuts[0] || low > self->y.cuts[self->y.count]) return 1;
    return paint_rows(self, column, axis_find(&self->y, low), axis_find(&self->y, high) + 1, kind);
}

static double height_of_line(tyd_point a, tyd_point b, double x) {
    return a.y + (b.y - a.y) * ((x - a.x) / (b.x - a.x));
}

/* An edge that lies on a cut blocks nothing if the shape is filled, and both sides if not. */
static size_t paint_column(struct flat *self, uint32_t column, shape drawn, uint32_t kind,
                           double *crossings) {
    double reach = drawn.is_filled ? -CELL_MIN : CELL_MIN, middle = axis_middle(&self->x, column);
    double left = self->x.cuts[column] - reach, right = self->x.cuts[column + 1] + reach;
    size_t work = drawn.count, crossed = 0;
    for (size_t i = drawn.is_filled ? 0 : 1; i < drawn.count; i++) {
        tyd_point a = drawn.points[i > 0 ? i - 1 : drawn.count - 1], b = drawn.points[i];
        if ((a.x <= middle) != (b.x <= middle)) crossings[crossed++] = height_of_line(a, b, middle);
        double enters = MAX(MIN(a.x, b.x), left), leaves = MIN(MAX(a.x, b.x), right);
        if (enters > leaves) continue;
        work += a.x == b.x ? paint_span(self, column, a.y, b.y, reach, kind)
                           : paint_span(self, column, height_of_line(a, b, enters),
                                        height_of_line(a, b, leaves), reach, kind);
    }
    if (!drawn.is_filled) return work;
    qsort(crossings, crossed, sizeof *crossings, by_value);
    for (size_t i = 1; i < crossed; i += 2)
        work += paint_span(self, column, crossings[i - 1], crossings[i], reach, kind);
    return work;
}

size_t flat_paint_shape(struct flat *self, shape drawn, uint32_t kind, double *crossings) {
    double left = INFINITY, right = -INFINITY;
    for (size_t i = 0; i < drawn.count; i++) {
        left = MIN(left, drawn.points[i].x);
        right = MAX(right, drawn.points[i].x);
    }
    size_t work = 1;
    uint32_t last = axis_find(&self->x, right + CELL_MIN);
    for (uint32_t column = axis_find(&self->x, left - CELL_MIN); column <= last; column++)
        work += paint_column(self, column, drawn, kind, crossings);
    return work;
}

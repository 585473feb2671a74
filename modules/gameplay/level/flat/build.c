/* Makes a flat level, and works out what searches need: its regions and its corners. */
#include "level/flat/build.h"

#include <stdio.h>

#include "common/array.h"
#include "level/flat/nearest.h"
#include "level/flat/search.h"

static void free_flat(struct level *level) {
    struct flat *self = (struct flat *)level;
    free(self->x.cuts);
    free(self->y.cuts);
    free(self->cells);
    free(self->regions);
    free(self->corners);
    free(self->links);
    free(self);
}

static const struct level_ops flat_ops = {LEVEL_FLAT,         flat_has_line, flat_has_straight_way,
                                          flat_place,         flat_approach, flat_begin_search,
                                          flat_resume_search, flat_trace,    free_flat};

struct flat *flat_create(box bounds, uint32_t columns, uint32_t rows, wall_list walls, place where,
                         problems *faults) {
    if ((columns + 2 * walls.count) * (rows + 2 * walls.count) > CELLS_MAX) {
        problems_add(faults, where, "with %zu walls it has over %d cells; draw them in the map",
                     walls.count, CELLS_MAX);
        return NULL;
    }
    struct flat *self = problems_need(faults, where, calloc(1, sizeof *self));
    if (!self) return NULL;
    self->level.ops = &flat_ops;
    if (!flat_cut(self, bounds, columns, rows, walls.items, walls.count)) {
        problems_lack_memory(faults, where);
        free_flat(&self->level);
        return NULL;
    }
    for (size_t i = 0; i < walls.count; i++) flat_paint_wall(self, walls.items[i]);
    return self;
}

enum { UNSEEN = INT32_MAX };

/* Numbers a cell, and all that can be walked to from it. `queue` has room for every cell. */
static cell_range flood(struct flat *self, uint32_t first, uint32_t region, uint32_t *queue) {
    uint32_t rows = self->y.count;
    cell_range range = {first / rows, first / rows, first % rows, first % rows};
    size_t count = 0;
    self->cells[queue[count++] = first] = region;
    for (size_t i = 0; i < count; i++) {
        uint32_t cell = queue[i], column = cell / rows, row = cell % rows;
        range = (cell_range){MIN(range.first_column, column), MAX(range.last_column, column),
                             MIN(range.first_row, row), MAX(range.last_row, row)};
        const uint32_t beside[] = {column > 0 ? cell - rows : cell,
                                   column + 1 < self->x.count ? cell + rows : cell,
                                   row > 0 ? cell - 1 : cell, row + 1 < rows ? cell + 1 : cell};
        for (size_t side = 0; side < COUNT_OF(beside); side++) {
            if (self->cells[beside[side]] == UNSEEN)
                self->cells[queue[count++] = beside[side]] = region;
        }
    }
    return range;
}

static bool find_regions(struct flat *self) {
    uint32_t count = self->x.count * self->y.count, *queue = malloc(count * sizeof *queue);
    size_t *found = &self->level.info.regions;
    bool has_memory = queue != NULL;
    for (uint32_t i = 0; i < count; i++) {
        if (self->cells[i] == CELL_FREE) self->cells[i] = UNSEEN;
    }
    for (uint32_t i = 0; i < count && has_memory; i++) {
        if (self->cells[i] != UNSEEN || !(has_memory = ARRAY_EXTEND(self->regions, *found)))
            continue;
        self->regions[*found] = flood(self, i, CELL_FREE + (uint32_t)*found, queue);
        ++*found;
    }
    free(queue);
    return has_memory;
}

struct level *flat_finish(struct flat *self, place where, problems *faults) {
    if (!find_regions(self)) {
        problems_lack_memory(faults, where);
    } else if (self->level.info.regions == 0) {
        problems_add(faults, where, "all of the level is blocked, so there is nowhere to stand");
    } else {
        return &self->level;
    }
    free_flat(&self->level);
    return NULL;
}

/* Whether the square with a corner here, and its middle this far off, is free. */
static bool has_room(const struct flat *self, tyd_point corner, double across, double down) {
    tyd_point middle = {corner.x + across, corner.y + down};
    return box_holds(flat_bounds(self), middle) &&
           flat_is_clear(self, middle, middle, fabs(across) - SIGHT_GAP, CELL_FREE);
}

/* Where four cells meet and only one is blocked, a path may turn. It does so a little way off, but
 * no further than the middle of any gap beside the corner. */
static bool find_turn(const struct flat *self, uint32_t column, uint32_t row, tyd_point *turn) {
    int blocked = 0;
    tyd_point away = {0, 0}, corner = {self->x.cuts[column], self->y.cuts[row]};
    for (uint32_t i = 0; i < 4; i++) {
        if (self->cells[flat_index(self, column - i % 2, row - i / 2)] >= CELL_FREE) continue;
        away = (tyd_point){i % 2 ? MARGIN : -MARGIN, i / 2 ? MARGIN : -MARGIN};
        blocked++;
    }
    if (blocked != 1) return false;
    while (fabs(away.x) > CELL_MIN / 2 &&
           !(has_room(self, corner, away.x, away.y) && has_room(self, corner, -away.x, away.y) &&
             has_room(self, corner, away.x, -away.y)))
        away = (tyd_point){away.x / 2, away.y / 2};
    *turn = (tyd_point){corner.x + away.x, corner.y + away.y};
    return flat_can_walk(self, *turn, *turn);
}

static bool find_corners(struct flat *self) {
    for (uint32_t column = 1; column < self->x.count; column++) {
        for (uint32_t row = 1; row < self->y.count; row++) {
            tyd_point turn;
            if (!find_turn(self, column, row, &turn)) continue;
            if (self->corner_count == CORNERS_MAX ||
                !ARRAY_EXTEND(self->corners, self->corner_count))
                return false;
            self->corners[self->corner_count++] = turn;
        }
    }
    return true;
}

/* With too many corners, or too little memory, searches go by the cells. */
static void link_corners(struct flat *self) {
    if (!find_corners(self) ||
        !(self->links = calloc(self->corner_count + 1, sizeof *self->links))) {
        free(self->corners);
        self->corners = NULL;
        return;
    }
    for (uint32_t a = 0; a < self->corner_count; a++) {
        for (uint32_t b = 0; b < a; b++) {
            uint64_t is_linked = flat_can_walk(self, self->corners[a], self->corners[b]);
            self->links[a][b / 64] |= is_linked << b % 64;
            self->links[b][a / 64] |= is_linked << a % 64;
        }
    }
}

struct level *flat_of_walls(double half_size, wall_list walls, problems *faults) {
    box bounds = {{-half_size, -half_size}, {half_size, half_size}};
    struct flat *self = flat_create(bounds, 1, 1, walls, COMMAND_LINE, faults);
    if (!self || !flat_finish(self, COMMAND_LINE, faults)) return NULL;
    link_corners(self);
    snprintf(self->level.info.summary, sizeof self->level.info.summary, "%zu wall%s", walls.count,
             walls.count == 1 ? "" : "s");
    return &self->level;
}

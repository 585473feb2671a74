/* Fills in merged cells, and gives the rows. */
#include "sheet/cells.h"

#include "common/array.h"

enum { MERGED_MAX = 1 << 20, JOINS = CELL_JOINS_LEFT | CELL_JOINS_ABOVE };

static int compare_places(const void *left, const void *right) {
    const filled_cell *a = left, *b = right;
    return a->row != b->row ? a->row - b->row : a->position - b->position;
}

/* What a merged cell shows comes before what it hides. */
static int compare_cells(const void *left, const void *right) {
    const filled_cell *a = left, *b = right;
    int order = compare_places(a, b);
    return order ? order : !(a->traits & JOINS) - !(b->traits & JOINS);
}

static bool cover(sheet_cells *self, size_t filled, cell_area area) {
    filled_cell first = {"", .row = area.top, .position = area.left};
    const filled_cell *found = bsearch(&first, self->cells, filled, sizeof first, compare_places);
    if (found) first = *found;
    for (int row = area.top; row <= area.bottom; row++) {
        for (uint16_t position = area.left; position <= area.right; position++) {
            int joins = (row > area.top ? CELL_JOINS_ABOVE : 0) |
                        (position > area.left ? CELL_JOINS_LEFT : 0);
            if (!joins) continue;
            if (!ARRAY_EXTEND(self->cells, self->count)) return false;
            self->cells[self->count++] = (filled_cell){first.text, first.size, row, position,
                                                       (uint8_t)(first.traits | joins)};
        }
    }
    return true;
}

static bool drop_hidden(sheet_cells *self, cell_place where, problems *faults) {
    qsort(self->cells, self->count, sizeof *self->cells, compare_cells);
    size_t kept = 1;
    for (size_t i = 1; i < self->count; i++) {
        filled_cell next = self->cells[i];
        if (compare_places(&next, &self->cells[kept - 1]) != 0) {
            self->cells[kept++] = next;
        } else if (next.traits & JOINS) {
            where.row = next.row;
            place_complain(faults, place_in_row(where, next.position), NULL,
                           "it is in two merged cells; unmerge them");
            return false;
        }
    }
    self->count = kept;
    return true;
}

/* A whole row or column may be merged, so an area ends where the cells do. */
bool cells_merge(sheet_cells *self, const cell_area *areas, size_t count, cell_place sheet,
                 problems *faults) {
    size_t filled = self->count;
    if (filled == 0 || count == 0) return true;
    int last_row = self->cells[filled - 1].row;
    uint16_t last_position = 0;
    for (size_t i = 0; i < filled; i++) last_position = MAX(last_position, self->cells[i].position);

    size_t covered = 0;
    for (size_t i = 0; i < count; i++) {
        cell_area area = {areas[i].top, MIN(areas[i].bottom, last_row), areas[i].left,
                          MIN(areas[i].right, last_position)};
        if (area.top > area.bottom || area.left > area.right) continue;
        covered += (size_t)(area.bottom - area.top + 1) * (size_t)(area.right - area.left + 1);
        if (covered > MERGED_MAX) {
            sheet.row = area.top;
            place_complain(faults, place_in_row(sheet, area.left), NULL,
                           "a sheet may have %d cells at most that are merged", MERGED_MAX);
            return false;
        }
        if (!cover(self, filled, area)) {
            problems_lack_memory(faults, (place){sheet.file, 0});
            return false;
        }
    }
    return drop_hidden(self, sheet, faults);
}

static bool ends_row(const sheet_cells *self, size_t index) {
    return index + 1 == self->count || self->cells[index + 1].row != self->cells[index].row;
}

size_t cells_weight(const sheet_cells *self) {
    size_t weight = 0;
    for (size_t i = 0; i < self->count; i++)
        weight += self->cells[i].size + (ends_row(self, i) ? self->cells[i].position + 1u : 0);
    return weight;
}

/* A row with only the lower parts of merged cells is no row of its own. */
records_outcome cells_walk(const sheet_cells *self, record_fn *take, void *context) {
    struct {
        span cells[CELLS_MAX];
        uint8_t traits[CELLS_MAX];
    } *room = malloc(sizeof *room);
    if (!room) return (records_outcome){.lacked_memory = true};
    record row = {.cells = room->cells, .traits = room->traits};
    bool has_text = false;
    for (size_t i = 0; i < self->count; i++) {
        const filled_cell *each = &self->cells[i];
        for (; row.count < each->position; row.count++) {
            room->cells[row.count] = (span){"", 0};
            room->traits[row.count] = 0;
        }
        room->cells[row.count] = (span){each->text, each->size};
        room->traits[row.count++] = each->traits;
        has_text |= each->size > 0 && !(each->traits & CELL_JOINS_ABOVE);
        if (!ends_row(self, i)) continue;
        row.row = each->row;
        if (has_text && !take(context, &row)) break;
        row.count = 0;
        has_text = false;
    }
    free(room);
    return (records_outcome){0};
}

void cells_free(sheet_cells *self) {
    free(self->cells);
    bump_free(&self->texts);
    *self = (sheet_cells){0};
}

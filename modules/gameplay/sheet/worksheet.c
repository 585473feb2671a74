/* Turns each type of cell into text, and notes which are merged. */
#include "sheet/worksheet.h"

#include "common/array.h"
#include "sheet/shown.h"

enum { FILLED_MAX = 1 << 23, AREAS_MAX = 1 << 20 };

#define DAMAGED "the workbook is damaged: "

/* In the order of TYPES. */
typedef enum { NUMBER, SHARED, INLINE, FORMULA_TEXT, BOOLEAN, FAILURE, DATE } cell_type;
#define TYPES "n|s|inlineStr|str|b|e|d"

typedef struct {
    sheet_cells *into;
    const worksheet_setting *setting;
    cell_place where; /* the row and the cell that opened last */
    cell_area *areas;
    size_t area_count;

    bool is_in_cell;
    cell_type type;
    number_format format;
    bool has_formula, has_value;
} reader;

/* Reads "C3", and returns what follows it, or NULL. */
static const char *read_address(const char *text, int *row, int *column) {
    *row = *column = 0;
    text += *text == '$';
    for (; *text >= 'A' && *text <= 'Z' && *column <= CELLS_MAX; text++)
        *column = 26 * *column + (*text - 'A' + 1);
    text += *text == '$';
    for (; *text >= '0' && *text <= '9' && *row <= SHEET_ROWS_MAX; text++)
        *row = 10 * *row + (*text - '0');
    return *column >= 1 && *column <= CELLS_MAX && *row >= 1 && *row <= SHEET_ROWS_MAX ? text
                                                                                       : NULL;
}

/* A row or a cell with no address follows the last. */
static void open_row(part *from, reader *self) {
    const char *stated = part_attribute(from, "r");
    size_t row = (size_t)self->where.row + 1;
    self->where.column = 0;
    if ((stated[0] && !part_number(stated, SHEET_ROWS_MAX, &row)) || row > SHEET_ROWS_MAX ||
        row <= (size_t)self->where.row) {
        part_fail(from, DAMAGED "the next row is out of order, or past the last");
    } else {
        self->where.row = (int)row;
    }
}

static void open_cell(part *from, reader *self) {
    const char *address = part_attribute(from, "r"), *type = part_attribute(from, "t");
    int row = self->where.row, column = self->where.column + 1;
    const char *rest = address[0] ? read_address(address, &row, &column) : "";
    bool is_in_order =
        row > self->where.row || (row == self->where.row && column > self->where.column);
    if (!rest || *rest || row == 0 || column > CELLS_MAX || !is_in_order) {
        part_fail(from, DAMAGED "the next cell, \"%.20s\", is out of order, or past the last",
                  address);
        return;
    }
    self->where.row = row;
    self->where.column = column;
    int known = type[0] ? list_position(TYPES, span_of(type)) : NUMBER;
    if (known < 0) part_fail(from, DAMAGED "\"%.20s\" is no type of cell", type);

    const styles *all = &self->setting->styles;
    size_t style = 0;
    part_number(part_attribute(from, "s"), SIZE_MAX, &style);
    self->format = style < all->count ? all->formats[style] : SHOWN_PLAIN;
    self->type = (cell_type)known;
    self->is_in_cell = true;
    self->has_formula = self->has_value = false;
}

static void add_area(part *from, reader *self) {
    const char *stated = part_attribute(from, "ref");
    int top, left;
    const char *rest = read_address(stated, &top, &left);
    int bottom = top, right = left;
    if (rest && *rest == ':') rest = read_address(rest + 1, &bottom, &right);
    if (!rest || *rest || bottom < top || right < left) {
        part_fail(from, DAMAGED "\"%.40s\" is no range of cells to merge", stated);
    } else if (self->area_count == AREAS_MAX) {
        part_fail(from, "a sheet may have %d cells at most that are merged", AREAS_MAX);
    } else if (ARRAY_EXTEND(self->areas, self->area_count) || part_need(from, NULL)) {
        self->areas[self->area_count++] =
            (cell_area){top, bottom, (uint16_t)(left - 1), (uint16_t)(right - 1)};
    }
}

static void on_open(part *from, void *context, const char *element) {
    reader *self = context;
    if (!self->is_in_cell) {
        if (strcmp(element, "c") == 0 && part_is_in(from, "row")) open_cell(from, self);
        if (strcmp(element, "row") == 0 && part_is_in(from, "sheetData")) open_row(from, self);
        if (strcmp(element, "mergeCell") == 0) add_area(from, self);
    } else if (strcmp(element, "f") == 0) {
        self->has_formula = true;
    } else if (strcmp(element, "v") == 0 || strcmp(element, "is") == 0) {
        part_take_text(from); /* of a cell that has both, the last counts */
        if (element[0] == 'v') part_gather(from);
        if (element[0] == 'i') self->type = INLINE;
        self->has_value = true;
    } else {
        rich_text_gather(from, element);
    }
}

static span read_number(part *from, const reader *self, const char *stored, uint8_t *traits) {
    shown_number shown = number_show(stored, self->format, self->setting->is_from_1904);
    if (!shown.text[0]) part_fail(from, DAMAGED "\"%.40s\" is no number", stored);
    *traits = shown.traits;
    return part_keep(from, &self->into->texts, shown.text);
}

static span read_shared(part *from, const shared_texts *texts, const char *stored) {
    size_t index;
    if (part_number(stored, SIZE_MAX, &index) && index < texts->count) return texts->items[index];
    part_fail(from, DAMAGED "it has no text with the number \"%.20s\"", stored);
    return span_of("");
}

static span read_boolean(part *from, const char *stored) {
    int position = list_position("0|1|false|true", span_of(stored));
    if (position < 0) part_fail(from, DAMAGED "\"%.40s\" is neither true nor false", stored);
    return span_of(position % 2 ? "TRUE" : "FALSE");
}

/* A library that can't work out a formula stores nothing for it, or 0. */
static span read_value(part *from, const reader *self, uint8_t *traits) {
    bool is_text = self->type == INLINE || self->type == FORMULA_TEXT;
    if (is_text && self->has_value) return rich_text_keep(from, &self->into->texts);
    char *gathered = part_take_text(from);
    span stored = span_of(gathered);
    gathered[stored.at - gathered + (ptrdiff_t)stored.size] = '\0';
    if (self->has_formula &&
        (stored.size == 0 || (self->setting->awaits_calculation && span_is(stored, "0")))) {
        *traits = CELL_LACKS_VALUE;
        return span_of("=");
    }
    if (stored.size == 0) return span_of("");
    if (self->type == NUMBER) return read_number(from, self, stored.at, traits);
    if (self->type == SHARED) return read_shared(from, &self->setting->texts, stored.at);
    if (self->type == BOOLEAN) return read_boolean(from, stored.at);
    *traits = self->type == DATE ? CELL_IS_DATE : CELL_HAS_FAILED;
    return part_keep(from, &self->into->texts, stored.at);
}

static void close_cell(part *from, reader *self) {
    sheet_cells *into = self->into;
    uint8_t traits = 0;
    span text = read_value(from, self, &traits);
    self->is_in_cell = false;
    if (text.size == 0) return;
    if (into->count == FILLED_MAX) {
        part_fail(from, "a sheet may have %d cells at most that are not blank", FILLED_MAX);
    } else if (ARRAY_EXTEND(into->cells, into->count) || part_need(from, NULL)) {
        into->cells[into->count++] = (filled_cell){text.at, (uint32_t)text.size, self->where.row,
                                                   (uint16_t)(self->where.column - 1), traits};
    }
}

static void on_close(part *from, void *context, const char *element) {
    reader *self = context;
    if (self->is_in_cell && strcmp(element, "c") == 0) close_cell(from, self);
}

bool worksheet_read(sheet_cells *into, archive *from, const char *part_name, const char *sheet,
                    const worksheet_setting *setting) {
    cell_place whole = {from->path, .sheet = sheet};
    reader self = {into, setting, .where = whole};
    bool is_read =
        archive_read(from, part_name, (part_handlers){on_open, on_close, &self, &self.where}) &&
        cells_merge(into, self.areas, self.area_count, whole, from->faults);
    free(self.areas);
    return is_read;
}

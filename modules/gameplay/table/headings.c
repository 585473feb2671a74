/* Gathers the rows round the names, and gives each column of the sheet its use. */
#include "table/headings.h"

#include <string.h>

#include "table/cell.h"
#include "table/heading_rows.h"
#include "table/heading_words.h"

typedef struct {
    builder *into;
    layout *plan;
    size_t seen, count, names;
    record rows[2 * HEADING_ROWS_NEAR + 1];
} block;

static void *take(block *self, size_t size) {
    return builder_need(self->into, bump_take(&self->plan->memory, size));
}

/* A workbook's texts stay where they are. */
static bool copy_row(block *self, const record *row, record *copy) {
    span *cells = take(self, row->count * sizeof *cells);
    uint8_t *traits = take(self, row->count);
    if (!cells || !traits) return false;
    for (size_t i = 0; i < row->count; i++) {
        cells[i] = row->cells[i];
        traits[i] = record_traits(row, i);
        if (row->traits || cells[i].size == 0) continue;
        char *text = take(self, cells[i].size + 1);
        if (!text) return false;
        cells[i].at = memcpy(text, cells[i].at, cells[i].size);
    }
    *copy = (record){row->row, row->count, cells, traits};
    return true;
}

/* Luban can have a row for each column, and one column for each row. */
static bool is_transposed(block *self, const record *row) {
    span first = row->cells[0];
    if (strncmp(first.at, "##", 2) != 0 || strchr(first.at, ' ') || !strstr(first.at, "#column"))
        return false;
    place_complain(self->into->faults, place_in_row(place_of_row(self->into, row->row), 0), NULL,
                   "\"%.*s\" has the table on its side; transpose it, with the names in one row",
                   QUOTED(first));
    return true;
}

static bool gather_row(void *context, const record *row) {
    block *self = context;
    size_t above = self->plan->found.rows_above, ordinal = self->seen++;
    if (ordinal == 0 && is_transposed(self, row)) return false;
    if (ordinal + HEADING_ROWS_NEAR < above) return true;
    if (ordinal == above) self->names = self->count;
    if (!copy_row(self, row, &self->rows[self->count])) return false;
    self->count++;
    return ordinal < above + HEADING_ROWS_NEAR;
}

/* CSV saves a merged heading as blank ones after it. Those are taken for a list's if its items can
 * be told from notes, or if they are in Luban's brackets: [drops, , drops]. */
static bool spans_blanks(const block *self, size_t position) {
    int column = layout_column(self->plan, position);
    if (column == NO_COLUMN) return false;
    const tyd_column_def *def = &self->into->schema->columns[column];
    span name = self->plan->names.cells[position];
    if (name.at[0] == '[' && !strchr(name.at, ']')) return true;
    bool is_checked = def->kind != TYD_COLUMN_NAMES || def->table || def->export_kind;
    return !self->plan->found.source.cells && column_is_list(def) && is_checked &&
           (name.at[name.size - 1] != ']' || strchr(name.at, '['));
}

static void match_names(block *self) {
    layout *plan = self->plan;
    int open = NO_COLUMN;
    plan->key = SIZE_MAX;
    for (size_t i = 0; i < plan->names.count; i++) {
        span name = plan->names.cells[i];
        int column = name.size ? schema_sheet_column(self->into->schema, name) : open;
        plan->columns[i].column = column;
        if (name.size) open = spans_blanks(self, i) ? column : NO_COLUMN;
        if (column == 0 && plan->key == SIZE_MAX) plan->key = i;
        bool is_label = i == 0 && word_starts_comment(name, 0) &&
                        (name.size == 1 || name.at[1] == '#' || name.at[0] == '/');
        if (plan->margin == i && (name.size == 0 || is_label)) plan->margin++;
    }
}

static bool continues_heading(const layout *plan, size_t position) {
    span name = plan->names.cells[position];
    return layout_column(plan, position - 1) == layout_column(plan, position) &&
           (name.size == 0 || name.at[name.size - 1] == ']' ||
            (record_traits(&plan->names, position) & CELL_JOINS_LEFT));
}

static cell_place heading_place(const block *self, size_t position) {
    return place_in_row(place_of_row(self->into, self->plan->names.row), position);
}

static void check_names(block *self) {
    layout *plan = self->plan;
    size_t first[COLUMNS_MAX] = {0}; /* each one's position, plus 1 */
    for (size_t i = 0; i < plan->names.count; i++) {
        const char *fault = cell_formula_fault(plan->names.cells[i], plan->names.traits[i]);
        if (fault) place_complain(self->into->faults, heading_place(self, i), NULL, "%s", fault);
        if (plan->columns[i].is_note) plan->columns[i].column = NO_COLUMN;
        int column = plan->columns[i].column;
        if (column == NO_COLUMN) continue;
        const tyd_column_def *def = &self->into->schema->columns[column];
        self->into->table->marks[column] |= plan->columns[i].marks;
        if (!first[column]) {
            first[column] = i + 1;
        } else if (!column_is_list(def) && !continues_heading(plan, i)) {
            place_complain(self->into->faults, heading_place(self, i), NULL,
                           "\"%s\" is column %s already; keep one of them", def->name,
                           letters_of(first[column] - 1).text);
            plan->columns[i] = (sheet_column){NO_COLUMN, .is_note = true};
        }
    }
}

bool headings_read(builder *into, layout *plan, survey found) {
    *plan = (layout){.found = found};
    block self = {into, .plan = plan, .names = SIZE_MAX};
    if (survey_walk(&found, gather_row, &self).lacked_memory) builder_need(into, NULL);
    if (into->is_over || self.names >= self.count) return false;
    plan->names = self.rows[self.names];
    if (!(plan->columns = take(&self, plan->names.count * sizeof *plan->columns))) return false;
    match_names(&self);
    heading_rows_study(into, plan, self.rows, self.count, self.names);
    check_names(&self);
    for (size_t i = 0; i < into->schema->column_count; i++) into->table->marks[i] |= plan->marks;
    return true;
}

void headings_free(layout *plan) {
    bump_free(&plan->memory);
}

/* Gives the builder a sheet's rows of data, and accounts for the cells that it leaves out. */
#include "table/sheet_rows.h"

#include <stdlib.h>
#include <string.h>

#include "table/cell.h"
#include "table/heading_rows.h"
#include "table/heading_words.h"
#include "table/headings.h"
#include "table/strays.h"
#include "table/value.h"

/* What is known of one column of the sheet. */
typedef struct {
    cell later;            /* the next of the same column of the table, in this row */
    stray_verdict verdict; /* if it names no column */
    uint32_t values, numbers, booleans;
} watch;

typedef struct {
    builder *into;
    layout plan;
    watch *watches;               /* for each of the names */
    uint16_t widths[COLUMNS_MAX]; /* how many of the sheet's columns each takes */
    uint16_t firsts[COLUMNS_MAX]; /* the first of those, from 1 */
    bool is_present[COLUMNS_MAX];
    uint8_t listed[CELLS_MAX / 8]; /* a bit for each position with no heading that has had a cell */
} reader;

static cell_place place_at(const reader *self, const record *row, size_t position) {
    return place_in_row(place_of_row(self->into, row->row), position);
}

static stray stray_at(const reader *self, size_t position) {
    const record *names = &self->plan.names;
    return (stray){names->cells[position], place_at(self, names, position), self->is_present};
}

/* One that is marked is where its author meant it to be. */
static void take_stray(reader *self, size_t position) {
    builder *into = self->into;
    stray found = stray_at(self, position);
    sheet_column use = self->plan.columns[position];
    if (found.heading.size == 0 || (self->plan.names.traits[position] & CELL_JOINS_LEFT)) return;
    stray_list(into, found.heading);
    if (use.is_note) return;
    if (use.marks == MARKED_FOR_CLIENTS)
        builder_list(into, &into->table->unknown_for_clients, "\"%.*s\"", QUOTED(found.heading));
    self->watches[position].verdict = stray_judge(into, found, false);
}

/* False if a column is missing that every row would be refused for. */
static bool take_names(reader *self) {
    const layout *plan = &self->plan;
    const struct schema *schema = self->into->schema;
    self->watches = builder_need(self->into, calloc(plan->names.count, sizeof *self->watches));
    if (!self->watches) return false;
    for (size_t i = 0; i < plan->names.count; i++) {
        int column = layout_column(plan, i);
        if (column == NO_COLUMN) continue;
        self->is_present[column] = true;
        if (self->widths[column]++ == 0) self->firsts[column] = (uint16_t)(i + 1);
    }
    for (size_t i = 0; i < plan->names.count; i++) {
        if (layout_column(plan, i) == NO_COLUMN) take_stray(self, i);
    }
    bool is_complete = true;
    for (size_t i = 0; i < schema->column_count; i++) {
        if (!schema->columns[i].is_required || self->is_present[i]) continue;
        place_complain(self->into->faults, place_of_row(self->into, plan->names.row), NULL,
                       "the column \"%s\" is missing", schema->columns[i].name);
        is_complete = false;
    }
    return is_complete;
}

static void judge_suspects(reader *self) {
    for (size_t i = 0; i < self->plan.names.count; i++) {
        const watch *each = &self->watches[i];
        if (each->numbers > 0 && 2 * each->numbers >= each->values) {
            stray_refuse_numbers(self->into, stray_at(self, i));
        } else if (each->booleans > 0 && each->booleans == each->values) {
            stray_doubt_booleans(self->into, stray_at(self, i));
        }
    }
}

/* As when a sheet has been sorted along with its headings. */
static void doubt_title(const reader *self, const record *row) {
    span key = record_cell(row, self->plan.key);
    if (key.size == 0 || row_comment_mark(&self->plan, row) != SIZE_MAX ||
        !row_has_number(self->into, &self->plan, row))
        return;
    place_warn(self->into->faults, place_of_row(self->into, row->row), NULL,
               "the row of \"%.*s\" is above the headings, and is not read; move it, or start it "
               "with #",
               QUOTED(key));
}

/* A note such as "#ff0000" in a first column would otherwise drop its row unseen. */
static bool is_skipped(const reader *self, const record *row) {
    size_t position = row_comment_mark(&self->plan, row);
    if (position == SIZE_MAX) return false;
    span mark = row->cells[position], key = record_cell(row, self->plan.key);
    if (position != self->plan.key && key.size > 0 && mark.size > 1 && mark.at[0] == '#' &&
        !strchr("# ", mark.at[1])) {
        place_warn(self->into->faults, place_of_row(self->into, row->row), NULL,
                   "the row of \"%.*s\" is skipped, as it starts with #; write ## if that is meant",
                   QUOTED(key));
    }
    return true;
}

static bool repeats_headings(const reader *self, const record *row) {
    names_likeness likeness = row_likeness(self->into, &self->plan, row);
    if (likeness != NAMES_REORDERED) return likeness == NAMES_REPEATED;
    place_complain(
        self->into->faults, place_of_row(self->into, row->row), NULL,
        "these headings differ from those of row %d; give every row one order of columns",
        self->plan.names.row);
    return true;
}

/* In a workbook no cell can shift, so one that is past the headings is a note. */
static bool overflows(const reader *self, const record *row) {
    for (size_t i = self->plan.names.count; i < row->count && !row->traits; i++) {
        if (row->cells[i].size == 0) continue;
        place_complain(self->into->faults, place_at(self, row, i), NULL,
                       "\"%.*s\" is past the last heading; a cell that holds the delimiter needs "
                       "double quotes round it",
                       QUOTED(row->cells[i]));
        return true;
    }
    return false;
}

static bool is_title(const reader *self, const record *row) {
    size_t key = self->plan.key;
    if (layout_column(&self->plan, key + 1) == 0 || record_cell(row, key).size == 0 ||
        !((record_traits(row, key) | record_traits(row, key + 1)) & CELL_JOINS_LEFT))
        return false;
    place_complain(self->into->faults, place_at(self, row, key), NULL,
                   "\"%.*s\" is merged across columns; if it is a title, start it with #",
                   QUOTED(row->cells[key]));
    return true;
}

/* As in a,stun,root under the headings name,tags, with a blank one after them. */
static void take_unheaded(reader *self, const record *row, size_t position) {
    builder *into = self->into;
    int before = position > 0 ? layout_column(&self->plan, position - 1) : NO_COLUMN;
    if (before != NO_COLUMN && column_is_list(&into->schema->columns[before])) {
        place_warn(into->faults, place_at(self, row, position), NULL,
                   "\"%.*s\" has no heading, and is ignored; if it is one of the %s, write that "
                   "above it too",
                   QUOTED(row->cells[position]), into->schema->columns[before].name);
    }
    uint8_t *listed = &self->listed[position / 8], bit = (uint8_t)(1 << position % 8);
    if (!(*listed & bit))
        builder_list(into, &into->table->passed_over, "column %s", letters_of(position).text);
    *listed |= bit;
}

static void take_note(reader *self, const record *row, size_t position) {
    span text = row->cells[position];
    bool has_name = record_cell(&self->plan.names, position).size > 0;
    watch *notes = position < self->plan.names.count ? &self->watches[position] : NULL;
    if (position < self->plan.margin && word_marks(text)) {
        self->into->row_marks |= word_marks(text);
    } else if (notes && (notes->verdict.minds_numbers || notes->verdict.minds_booleans)) {
        if (value_is_placeholder(text)) return;
        notes->numbers += notes->verdict.minds_numbers && cell_is_number(text);
        notes->booleans += notes->verdict.minds_booleans && notes->booleans == notes->values &&
                           cell_is_boolean(text);
        notes->values++;
    } else if (!has_name && !(notes && self->plan.columns[position].is_note)) {
        take_unheaded(self, row, position);
    }
}

/* From the right, so that each column's cells come to be linked in order. */
static void take_cells(reader *self, const record *row) {
    for (size_t i = 0; i < self->into->schema->column_count; i++)
        self->into->cells[i].column = self->firsts[i];
    for (size_t i = row->count; i-- > 0;) {
        int column = layout_column(&self->plan, i);
        uint8_t traits = record_traits(row, i);
        if (column == NO_COLUMN || row->cells[i].size == 0 ||
            ((traits & CELL_JOINS_LEFT) && layout_column(&self->plan, i - 1) == column))
            continue;
        cell *first = &self->into->cells[column], *later = &self->watches[i].later;
        *later = *first;
        *first =
            (cell){row->cells[i], .column = (int)i + 1, .traits = traits,
                   .is_spread = self->widths[column] > 1, .next = later->text.size ? later : NULL};
    }
}

static bool take_row(void *context, const record *row) {
    reader *self = context;
    if (row->row < self->plan.names.row) doubt_title(self, row);
    if (row->row <= self->plan.names.row || is_skipped(self, row) ||
        row->row <= self->plan.last_heading_row || repeats_headings(self, row) ||
        overflows(self, row) || is_title(self, row))
        return true;
    self->into->row_marks = 0;
    for (size_t i = 0; i < row->count; i++) {
        if (row->cells[i].size > 0 && layout_column(&self->plan, i) == NO_COLUMN)
            take_note(self, row, i);
    }
    take_cells(self, row);
    builder_add_row(self->into, row->row);
    return !self->into->is_over;
}

static bool pass_row(void *context, const record *row) {
    return true;
}

/* Returns whether it reached the end. */
static bool walk(reader *self, survey found, record_fn *take) {
    records_outcome outcome = survey_walk(&found, take, self);
    if (outcome.lacked_memory) builder_need(self->into, NULL);
    if (outcome.fault) {
        place_complain(self->into->faults,
                       place_in_row(place_of_row(self->into, outcome.row), outcome.column), NULL,
                       "%s", outcome.fault);
    }
    return !outcome.fault && !outcome.lacked_memory;
}

void sheet_read_rows(builder *into, survey found) {
    reader self = {.into = into};
    into->point_is_decimal = found.delimiter == ',';
    bool is_whole = found.fit > 0 && headings_read(into, &self.plan, found) && take_names(&self);
    if (is_whole) {
        is_whole = walk(&self, found, take_row);
        judge_suspects(&self);
    } else if (found.fit == 0 && walk(&self, found, pass_row) && !into->faults->lacked_memory) {
        place_complain(
            into->faults, place_of_row(into, 0), NULL, "no row of headings has the column \"%s\"%s",
            into->schema->columns[0].name,
            found.source.cells ? "" : ", with commas, semicolons or tabs between the columns");
    }
    into->table->is_cut_short |= !is_whole;
    free(self.watches);
    headings_free(&self.plan);
}

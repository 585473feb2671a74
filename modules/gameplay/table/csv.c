/* Reads a table from a sheet that was saved as text. */
#include <stdio.h>

#include "common/array.h"
#include "table/cell.h"
#include "table/formats.h"
#include "table/records.h"
#include "table/strays.h"

enum { ROWS_SURVEYED = 100, LABEL_SIZE = 100 };

typedef struct {
    const struct schema *schema;
    csv_layout best;
    char delimiter;
    int rows_seen;
} survey;

static int fit_of(const struct schema *schema, const record *row) {
    bool is_present[COLUMNS_MAX] = {0};
    int fit = 0;
    for (size_t i = 0; i < row->count; i++) {
        int column = schema_column(schema, row->cells[i]);
        if (column == NO_COLUMN) continue;
        fit += !is_present[column];
        is_present[column] = true;
    }
    return is_present[0] ? fit : 0;
}

static bool survey_row(void *context, const record *row) {
    survey *self = context;
    int fit = fit_of(self->schema, row);
    if (fit > self->best.fit) self->best = (csv_layout){self->delimiter, row->row, .fit = fit};
    return ++self->rows_seen < ROWS_SURVEYED;
}

csv_layout csv_survey(const char *text, const struct schema *schema, const char *path,
                      problems *faults) {
    survey self = {.schema = schema, .best.delimiter = ','};
    for (const char *each = ",;\t|"; *each; each++) {
        self.delimiter = *each;
        self.rows_seen = 0;
        records_outcome outcome = records_split(text, *each, survey_row, &self);
        if (outcome.lacked_memory) problems_lack_memory(faults, (place){path, 0});
        if (outcome.fault && outcome.column == CELLS_MAX && self.best.fit == 0)
            self.best = (csv_layout){*each, .is_too_wide = true};
    }
    return self.best;
}

typedef struct {
    char text[sizeof "XFD"];
} column_letters;

static column_letters letters_of(size_t position) {
    column_letters out = {0};
    size_t size = position < 26 ? 1 : position < 26 + 26 * 26 ? 2 : 3;
    for (position++; size > 0; position = (position - 1) / 26)
        out.text[--size] = (char)('A' + (position - 1) % 26);
    return out;
}

/* A column that passes for notes unless it holds numbers. */
typedef struct {
    size_t position;
    char heading[LABEL_SIZE];
    size_t numbers, others;
} suspect;

typedef struct {
    builder *into;
    csv_layout layout;
    size_t width; /* of the headings */
    bool is_present[COLUMNS_MAX];
    bool precedes_blank[COLUMNS_MAX]; /* it is a list, and the next heading is blank */
    size_t positions[COLUMNS_MAX];
    suspect *suspects;
    size_t suspect_count;
} sheet;

static void take_heading(sheet *self, const record *row, size_t position) {
    int column = schema_column(self->into->schema, row->cells[position]);
    if (column == NO_COLUMN) return;
    const char *name = self->into->schema->columns[column].name;
    if (self->is_present[column]) {
        problems_add(self->into->faults, place_at(self->into, row->row),
                     "column %s: \"%s\" is column %s already; keep one of them",
                     letters_of(position).text, name, letters_of(self->positions[column]).text);
        return;
    }
    self->is_present[column] = true;
    self->positions[column] = position;
    self->precedes_blank[column] = self->into->schema->columns[column].kind == TYD_COLUMN_NAMES &&
                                   position + 1 < row->count && row->cells[position + 1].size == 0;
    char label[LABEL_SIZE];
    snprintf(label, sizeof label, "column %s (%s)", letters_of(position).text, name);
    builder_label(self->into, column, label);
}

static stray stray_at(const sheet *self, size_t position, span heading, char label[LABEL_SIZE]) {
    snprintf(label, LABEL_SIZE, "column %s: ", letters_of(position).text);
    return (stray){heading, self->layout.heading_row, label, self->is_present};
}

static void take_stray(sheet *self, size_t position, span heading) {
    char label[LABEL_SIZE];
    stray_list(self->into, heading);
    if (stray_judge(self->into, stray_at(self, position, heading, label), false) !=
        STRAY_PASSES_WITHOUT_NUMBERS)
        return;
    if (!ARRAY_EXTEND(self->suspects, self->suspect_count) && !builder_need(self->into, NULL))
        return;
    suspect *added = &self->suspects[self->suspect_count++];
    *added = (suspect){.position = position};
    snprintf(added->heading, sizeof added->heading, "%.*s", QUOTED(heading));
}

static void watch_suspects(sheet *self, const record *row) {
    for (size_t i = 0; i < self->suspect_count && self->suspects[i].position < row->count; i++) {
        span text = row->cells[self->suspects[i].position];
        if (text.size == 0 || cell_is_placeholder(text)) continue;
        ++*(cell_is_number(text) ? &self->suspects[i].numbers : &self->suspects[i].others);
    }
}

static void judge_suspects(sheet *self) {
    for (size_t i = 0; i < self->suspect_count; i++) {
        const suspect *each = &self->suspects[i];
        char label[LABEL_SIZE];
        if (each->numbers > 0 && each->numbers >= each->others)
            stray_refuse_numbers(self->into,
                                 stray_at(self, each->position, span_of(each->heading), label));
    }
    free(self->suspects);
}

/* False if a column is missing that every row would be refused for. */
static bool take_headings(sheet *self, const record *row) {
    const struct schema *schema = self->into->schema;
    self->width = row->count;
    for (size_t i = 0; i < row->count; i++) take_heading(self, row, i);
    for (size_t i = 0; i < row->count; i++) {
        if (schema_column(schema, row->cells[i]) == NO_COLUMN) take_stray(self, i, row->cells[i]);
    }
    bool is_complete = true;
    for (size_t i = 0; i < schema->column_count; i++) {
        if (!schema->columns[i].is_required || self->is_present[i]) continue;
        problems_add(self->into->faults, place_at(self->into, row->row),
                     "the column \"%s\" is missing", schema->columns[i].name);
        is_complete = false;
    }
    self->into->table->is_cut_short = !is_complete;
    return is_complete;
}

/* Luban's ##type, ##group and ## rows are comments too. A failed formula is not. */
static bool is_comment(span first) {
    if (strncmp(first.at, "//", 2) == 0 || strncmp(first.at, "```", 3) == 0) return true;
    return first.at[0] == '#' && !cell_is_formula_error(first);
}

/* A note such as "#ff0000" in a first column would otherwise drop its row unseen. */
static bool is_skipped(const sheet *self, const record *row) {
    span first = row->cells[0];
    if (!is_comment(first)) return false;
    size_t key = self->positions[0];
    if (key > 0 && key < row->count && row->cells[key].size > 0 && first.size > 1 &&
        first.at[0] == '#' && !strchr("# ", first.at[1])) {
        problems_warn(
            self->into->faults, place_at(self->into, row->row),
            "the row of \"%.*s\" is skipped, as it starts with #; write ## if that is meant",
            QUOTED(row->cells[key]));
    }
    return true;
}

static bool repeats_headings(const sheet *self, const record *row) {
    const struct schema *schema = self->into->schema;
    if (fit_of(schema, row) != self->layout.fit) return false;
    bool is_same = true;
    for (int i = 0; i < (int)schema->column_count; i++) {
        size_t at = self->positions[i];
        is_same &=
            !self->is_present[i] || (at < row->count && schema_column(schema, row->cells[at]) == i);
    }
    /* With the key's column alone, a note that says "name" is no heading. */
    if (is_same || self->layout.fit == 1) return is_same;
    problems_add(self->into->faults, place_at(self->into, row->row),
                 "these headings differ from those of row %d; give every row one order of columns",
                 self->layout.heading_row);
    return true;
}

/* As in a,stun,root under the headings name,tags, with a blank one after them. */
static void doubt_spills(const sheet *self, const record *row) {
    for (size_t i = 0; i < self->into->schema->column_count; i++) {
        size_t next = self->positions[i] + 1;
        if (!self->precedes_blank[i] || next >= row->count || row->cells[next].size == 0) continue;
        problems_warn(
            self->into->faults, place_at(self->into, row->row),
            "column %s: \"%.*s\" has no heading, and is ignored; a list has | between its names",
            letters_of(next).text, QUOTED(row->cells[next]));
    }
}

static bool overflows(const sheet *self, const record *row) {
    for (size_t i = self->width; i < row->count; i++) {
        if (row->cells[i].size == 0) continue;
        problems_add(self->into->faults, place_at(self->into, row->row),
                     "column %s: \"%.*s\" is past the last heading; a cell that holds the "
                     "delimiter needs double quotes round it",
                     letters_of(i).text, QUOTED(row->cells[i]));
        return true;
    }
    return false;
}

static bool take_row(void *context, const record *row) {
    sheet *self = context;
    if (row->row < self->layout.heading_row) return true;
    if (row->row == self->layout.heading_row) return take_headings(self, row);
    if (is_skipped(self, row) || repeats_headings(self, row) || overflows(self, row)) return true;
    doubt_spills(self, row);
    watch_suspects(self, row);

    for (size_t i = 0; i < self->into->schema->column_count; i++) {
        if (!self->is_present[i] || self->positions[i] >= row->count) continue;
        self->into->cells[i].text = row->cells[self->positions[i]];
    }
    builder_add_row(self->into, row->row);
    return !self->into->is_over;
}

void csv_read(builder *into, const char *text, csv_layout layout) {
    sheet self = {.into = into, .layout = layout};
    into->point_is_decimal = layout.delimiter == ',';
    if (layout.fit == 0) self.layout.heading_row = INT32_MAX;
    records_outcome outcome = records_split(text, layout.delimiter, take_row, &self);
    judge_suspects(&self);
    into->table->is_cut_short |= outcome.fault || layout.fit == 0;
    if (outcome.lacked_memory) {
        builder_need(into, NULL);
    } else if (outcome.fault) {
        problems_add(into->faults, place_at(into, outcome.row), "column %s: %s",
                     letters_of(outcome.column).text, outcome.fault);
    } else if (layout.fit == 0 && !into->faults->lacked_memory) {
        problems_add(into->faults, place_at(into, 0),
                     "no row of headings has the column \"%s\", with commas, semicolons or tabs "
                     "between the columns",
                     into->schema->columns[0].name);
    }
}

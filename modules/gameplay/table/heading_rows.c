/* Tells unmarked rows of headings from rows of data. Where that is a guess, it warns. */
#include "table/heading_rows.h"

#include <string.h>

#include "table/cell.h"
#include "table/heading_words.h"
#include "table/value.h"

/* Besides the names, there may be a row of types, one of comments and one of marks. */
enum { OTHER_KINDS = 3 };

typedef struct {
    builder *into;
    layout *plan;
    bool has_types, has_comments; /* in rows that are not marked */
} study;

/* How the cells under the table's columns look. */
typedef struct {
    int columns, filled, types;
    int values; /* what a column of numbers or of truths could take, or nearly */
    int words;  /* what else those columns have, leaving out any that repeat the last */
    int types_for_values;
    bool has_prose;
} tally;

static const tyd_column_def *def_at(const builder *into, const layout *plan, size_t position) {
    int column = layout_column(plan, position);
    return column == NO_COLUMN ? NULL : &into->schema->columns[column];
}

size_t row_comment_mark(const layout *plan, const record *row) {
    size_t count = plan->margin + (plan->margin == 0 || plan->margin == plan->key);
    for (size_t i = 0; i < count && i < row->count; i++) {
        if (word_starts_comment(row->cells[i], record_traits(row, i))) return i;
    }
    return SIZE_MAX;
}

bool row_has_number(const builder *into, const layout *plan, const record *row) {
    for (size_t i = 0; i < row->count; i++) {
        const tyd_column_def *def = def_at(into, plan, i);
        if (def && column_has_numbers(def) && cell_is_number(row->cells[i])) return true;
    }
    return false;
}

/* With the key's column alone, a note that says "name" is no heading. */
names_likeness row_likeness(const builder *into, const layout *plan, const record *row) {
    if (survey_fit(into->schema, row) != plan->found.fit) return NAMES_NONE;
    for (size_t i = 0; i < row->count; i++) {
        int column = schema_sheet_column(into->schema, record_cell(&plan->names, i));
        if (column != schema_sheet_column(into->schema, row->cells[i]))
            return plan->found.fit > 1 ? NAMES_REORDERED : NAMES_NONE;
    }
    return NAMES_REPEATED;
}

/* "12s" and "1O1" are slips in data, but "1 is for yes" is a comment. */
static bool is_like_value(const tyd_column_def *def, span text, uint8_t traits) {
    if (cell_formula_fault(text, traits) || cell_is_number(text) || value_is_placeholder(text))
        return true;
    if (def->kind == TYD_COLUMN_BOOLEAN) return cell_is_boolean(text);
    size_t digits = 0;
    for (size_t i = 0; i < text.size; i++) digits += text.at[i] >= '0' && text.at[i] <= '9';
    return 4 * digits >= text.size || list_position("never|forever|permanent", text) >= 0;
}

static bool is_like_prose(span text, bool is_key) {
    for (size_t i = 0; i < text.size; i++) {
        if (text.at[i] == ' ' || (unsigned char)text.at[i] >= 0x80) return true;
    }
    return is_key && text.at[0] >= 'A' && text.at[0] <= 'Z';
}

static tally tally_of(const study *self, const record *row) {
    tally sum = {0};
    const char *last_word = "";
    for (size_t i = 0; i < self->plan->names.count; i++) {
        const tyd_column_def *def = def_at(self->into, self->plan, i);
        span text = record_cell(row, i);
        bool is_first = i == 0 || layout_column(self->plan, i - 1) != layout_column(self->plan, i);
        if (!def || (!is_first && text.size == 0)) continue;
        sum.columns++;
        if (text.size == 0) continue;
        bool is_type = word_is_type(text);
        sum.filled++;
        sum.types += is_type;
        sum.has_prose |= is_like_prose(text, i == self->plan->key);
        if (!column_has_numbers(def) && def->kind != TYD_COLUMN_BOOLEAN) continue;
        sum.types_for_values += is_type;
        if (!is_type && is_like_value(def, text, record_traits(row, i))) {
            sum.values++;
        } else {
            sum.words += !span_is(text, last_word);
            last_word = text.at;
        }
    }
    return sum;
}

/* A row may well be named "text" or "long", so a type in the key's column is not enough. */
static bool is_types(const study *self, const record *row) {
    span key = record_cell(row, self->plan->key);
    if (!word_is_key_type(key) || row_has_number(self->into, self->plan, row)) return false;
    tally sum = tally_of(self, row);
    bool is_plain = list_position("string|str|int", key) >= 0;
    return sum.types_for_values > 0 ||
           (is_plain ? 2 * sum.types >= sum.filled : sum.types > 1 && 2 * sum.types > sum.filled);
}

/* How many marks it has, or 0 if it has anything else. The margin may hold a label. */
static size_t count_marks(const study *self, const record *row) {
    size_t count = 0;
    for (size_t i = 0; i < row->count; i++) {
        span text = row->cells[i];
        bool is_mark = word_marks(text) || (i > 0 && span_is(text, "#"));
        if (text.size > 0 && !is_mark && i >= self->plan->margin) return 0;
        count += is_mark;
    }
    return count;
}

static bool is_marked(const study *self, const record *row) {
    return row_comment_mark(self->plan, row) != SIZE_MAX;
}

/* Its mark is in the margin, so its cells may still say whom the columns are for. */
static bool is_labelled(const study *self, const record *row) {
    return self->plan->margin > 0 && row_comment_mark(self->plan, row) == 0;
}

/* ET marks a whole sheet in A1. */
static void take_marks(study *self, const record *row) {
    layout *plan = self->plan;
    if (plan->margin > 0 && row->row == 1) plan->marks |= word_marks(row->cells[0]);
    for (size_t i = plan->margin; i < plan->names.count && i < row->count; i++) {
        plan->columns[i].marks |= word_marks(row->cells[i]);
        plan->columns[i].is_note |= i > 0 && span_is(row->cells[i], "#") && !is_marked(self, row);
    }
}

/* A mark that keeps a column from clients counts in any row of headings, however odd. */
static void take_attributes(study *self, const record *row) {
    layout *plan = self->plan;
    bool is_groups = span_is(row->cells[0], "##group");
    for (size_t i = 0; i < plan->names.count && i < row->count; i++) {
        span text = row->cells[i];
        plan->columns[i].marks |= word_attribute_marks(text);
        if (row->row != plan->names.row)
            plan->columns[i].marks |= word_marks(text) & MARKED_TO_KEEP;
        if (is_groups && i > 0) plan->columns[i].marks |= word_group_marks(text);
    }
}

static void list_row(study *self, const record *row, const char *what) {
    builder_list(self->into, &self->into->table->passed_over, "row %d (%s)", row->row, what);
}

static void study_above(study *self, const record *row, size_t distance) {
    bool has_label = is_labelled(self, row);
    if (is_marked(self, row) && !has_label) return;
    if (count_marks(self, row) > 0) {
        take_marks(self, row);
    } else if (distance > OTHER_KINDS || has_label) {
        return;
    } else if (is_types(self, row)) {
        self->has_types = true;
    } else if (!(record_traits(row, self->plan->key + 1) & CELL_JOINS_LEFT)) {
        tally sum = tally_of(self, row);
        self->has_comments |= 2 * sum.filled > sum.columns;
    }
}

/* After marks, and one other row at most, which is then no data. */
static bool types_follow(const study *self, const record *rows, size_t count) {
    for (size_t i = 0, others = 0; i < count && others <= 1 && !self->has_types; i++) {
        if (is_marked(self, &rows[i])) continue;
        if (is_types(self, &rows[i])) {
            tally sum = tally_of(self, &rows[i]);
            return sum.filled > 1 || sum.types_for_values > 0;
        }
        if (row_has_number(self->into, self->plan, &rows[i])) return false;
        others += count_marks(self, &rows[i]) == 0;
    }
    return false;
}

/* Each word where a value belongs speaks for it, and so does a row of types. */
static bool guess_comments(study *self, const record *row) {
    tally sum = tally_of(self, row);
    span key = record_cell(row, self->plan->key);
    if (key.size == 0) return sum.values == 0 && sum.words > 0; /* of units, perhaps */
    if (sum.values > 0 || 2 * sum.filled <= sum.columns) return false;
    bool has_integer_key = self->into->schema->columns[0].kind == TYD_COLUMN_INTEGER;
    bool repeats_key = schema_heads_key(self->into->schema, key);
    int evidence = sum.words + (self->has_types ? 1 + has_integer_key + 2 * repeats_key : 0);
    cell_place where = place_of_row(self->into, row->row);
    if (evidence == 2) {
        place_warn(self->into->faults, where, NULL,
                   "the row of \"%.*s\" is taken for comments on the columns; if it is, start it "
                   "with #",
                   QUOTED(key));
    } else if (evidence == 1 && self->has_types && sum.has_prose) {
        place_warn(self->into->faults, where, NULL,
                   "\"%.*s\" is read as a row. If it comments on the columns, start it with #; if "
                   "not, put a row of comments above the names",
                   QUOTED(key));
    }
    return evidence >= 2;
}

static bool is_comments(study *self, const record *row, bool precedes_types) {
    if (record_traits(row, self->plan->key) & CELL_JOINS_ABOVE) return true;
    if (self->has_comments) return false;
    names_likeness likeness = row_likeness(self->into, self->plan, row);
    return precedes_types || likeness == NAMES_REPEATED ||
           (likeness == NAMES_NONE && guess_comments(self, row));
}

/* A row of data may well say "all" or "server", unless it is in a column that could not hold that.
 */
static bool is_marks(study *self, const record *row, bool precedes_types) {
    size_t count = count_marks(self, row);
    span key = record_cell(row, self->plan->key);
    if (count == 0) return false;
    if (key.size == 0 || precedes_types || tally_of(self, row).words > 0) return true;
    if (count > 1) {
        place_warn(
            self->into->faults, place_of_row(self->into, row->row), NULL,
            "\"%.*s\" is read as a row; if it marks the columns for clients, put it above the "
            "names",
            QUOTED(key));
    }
    return false;
}

/* Whether the first of these is a row of headings. */
static bool study_below(study *self, const record *rows, size_t count) {
    if (is_marked(self, rows)) {
        if (count_marks(self, rows) > 0 && is_labelled(self, rows)) take_marks(self, rows);
        return true;
    }
    bool precedes_types = types_follow(self, rows, count);
    span key = record_cell(rows, self->plan->key);
    if (!self->has_types && is_types(self, rows)) {
        self->has_types = true;
        list_row(self, rows, "types");
    } else if (is_marks(self, rows, precedes_types)) {
        take_marks(self, rows);
        list_row(self, rows, "marks");
    } else if (is_comments(self, rows, precedes_types)) {
        self->has_comments = true;
        list_row(self, rows, "comments");
    } else {
        if (!self->has_types && list_position("string|int", key) >= 0)
            place_warn(self->into->faults, place_of_row(self->into, rows->row), NULL,
                       "\"%.*s\" is read as a row; if it gives the columns' types, start it with #",
                       QUOTED(key));
        return false;
    }
    return true;
}

void heading_rows_study(builder *into, layout *plan, const record *rows, size_t count,
                        size_t names) {
    study self = {into, .plan = plan};
    for (size_t i = 0; i < names; i++) study_above(&self, &rows[i], names - i);
    size_t end = names + 1;
    while (end < count && study_below(&self, rows + end, count - end)) end++;
    for (size_t i = 0; i < end; i++) take_attributes(&self, &rows[i]);
    plan->last_heading_row = rows[end - 1].row;
}

/* Reads a table from a JSON list of objects. */
#include "table/json_rows.h"

#include <string.h>

#include "common/input/json.h"
#include "table/cell.h"
#include "table/strays.h"

enum { ROWS_SURVEYED = 100, DOUBTS_MAX = 1024 };

const cJSON *json_rows(const cJSON *root, const struct schema *schema) {
    if (!cJSON_IsObject(root)) return cJSON_IsArray(root) ? root : NULL;
    for (const cJSON *member = root->child; member; member = member->next) {
        if (words_match(member->string, schema->name) && cJSON_IsArray(member)) return member;
    }
    return NULL;
}

int json_fit(const cJSON *rows, const struct schema *schema) {
    bool is_present[COLUMNS_MAX] = {0};
    int fit = 0, seen = 0;
    for (const cJSON *row = rows ? rows->child : NULL; row && seen++ < ROWS_SURVEYED;
         row = row->next) {
        for (const cJSON *each = cJSON_IsObject(row) ? row->child : NULL; each; each = each->next) {
            int column = schema_column(schema, span_of(each->string));
            if (column == NO_COLUMN) continue;
            fit += !is_present[column];
            is_present[column] = true;
        }
    }
    return is_present[0] ? fit : 0;
}

typedef struct {
    builder *into;
    word_index columns;      /* for each key that has been seen: its column, plus 2 */
    word_index met, refused; /* of the keys that are no column */
    bump_allocator joined;
} reader;

/* A list such as ["a", "b"] is the cell a|b. NULL if it holds anything else. */
static const char *join(reader *self, const cJSON *list) {
    size_t size = 1;
    for (const cJSON *item = list->child; item; item = item->next) {
        if (!json_text(item)) return NULL;
        size += strlen(json_text(item)) + 1;
    }
    char *text = builder_need(self->into, bump_take(&self->joined, size));
    char *end = text;
    for (const cJSON *item = list->child; item && text; item = item->next)
        end = stpcpy(stpcpy(end, item == list->child ? "" : "|"), json_text(item));
    return text ? text : "";
}

static void take_member(reader *self, const cJSON *member, size_t column) {
    cell *target = &self->into->cells[column];
    bool is_repeated = target->line != 0;
    target->line = json_line(member);
    const char *text = cJSON_IsArray(member)  ? join(self, member)
                       : cJSON_IsNull(member) ? ""
                                              : json_text(member);
    if (is_repeated) {
        cell_complain(self->into, column, "this row has it twice; keep one of them");
    } else if (!text) {
        cell_complain(self->into, column, "found %s; expected text, a number, or a list of those",
                      json_kind(member));
    } else {
        target->text = span_of(text);
    }
}

/* Each key is matched only the first time. */
static int column_of(reader *self, const cJSON *member) {
    uint32_t known = word_index_get(&self->columns, member->string);
    if (known) return (int)known - 2;
    int column = schema_column(self->into->schema, span_of(member->string));
    if (self->columns.count >= DOUBTS_MAX) return column;
    if (!word_index_add(&self->columns, member->string, (uint32_t)(column + 2)))
        builder_need(self->into, NULL);
    return column;
}

static void remember(reader *self, word_index *keys, const char *key) {
    if (!word_index_add(keys, key, 1)) builder_need(self->into, NULL);
}

/* Rows may differ in their keys, so it is judged by what its own row lacks. */
static void take_stray(reader *self, const cJSON *member, const bool is_present[COLUMNS_MAX]) {
    const char *key = member->string;
    bool was_met = word_index_get(&self->met, key) || self->met.count >= DOUBTS_MAX;
    if (word_index_get(&self->refused, key) || self->refused.count >= DOUBTS_MAX) return;
    stray found = {span_of(key), place_of_row(self->into, json_line(member)), is_present};
    if (!was_met) {
        remember(self, &self->met, key);
        stray_list(self->into, found.heading);
    }
    stray_verdict verdict = stray_judge(self->into, found, was_met);
    const char *text = json_text(member);
    if (verdict.minds_numbers && text && cell_is_number(span_of(text))) {
        stray_refuse_numbers(self->into, found);
        verdict.is_refused = true;
    } else if (verdict.minds_booleans && text && cell_is_boolean(span_of(text))) {
        stray_doubt_booleans(self->into, found);
    }
    if (verdict.is_refused) remember(self, &self->refused, key);
}

void json_read_rows(builder *into, const cJSON *rows) {
    reader self = {.into = into};
    into->point_is_decimal = true;
    for (const cJSON *row = rows->child; row && !into->is_over; row = row->next) {
        place where = {into->table->path, json_line(row)};
        if (!cJSON_IsObject(row)) {
            problems_add(into->faults, where, "found %s; expected a row, such as {\"%s\": ...}",
                         json_kind(row), into->schema->columns[0].name);
            continue;
        }
        bool has_column = false, is_present[COLUMNS_MAX] = {0};
        for (const cJSON *member = row->child; member; member = member->next) {
            int column = column_of(&self, member);
            if (column == NO_COLUMN) continue;
            take_member(&self, member, (size_t)column);
            has_column = is_present[column] = true;
        }
        for (const cJSON *member = row->child; member && has_column; member = member->next) {
            if (column_of(&self, member) == NO_COLUMN) take_stray(&self, member, is_present);
        }
        if (row->child && !has_column)
            problems_add(into->faults, where, "this row has no \"%s\"",
                         into->schema->columns[0].name);
        builder_add_row(into, where.line);
        bump_empty(&self.joined);
    }
    word_index_free(&self.columns);
    word_index_free(&self.met);
    word_index_free(&self.refused);
    bump_free(&self.joined);
}

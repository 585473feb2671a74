/* Converts a cell's text to each kind of field. */
#include "table/cell.h"

#include <stdio.h>

#include "common/array.h"
#include "common/input/decimal.h"
#include "common/input/hint.h"

enum { NAMES_MAX = 64 };

/* What people and exporters put in a cell that has no value. */
#define PLACEHOLDERS "-|--|\u2013|\u2014|null|none|n/a|na|\\N"

/* Excel writes these two in its own language. */
#define TRUTHS "true|yes|y|t|on|x|1|1.0|1,0|wahr|vrai|verdadero|verdadeiro|vero|ja|oui|是|真|√|✓"
#define FALSEHOODS "false|no|n|f|off|0|0.0|0,0|falsch|faux|falso|nein|non|否|假"

typedef struct {
    builder *into;
    size_t index;
    const tyd_column_def *def;
    span text;
    char *field;
} reading;

static void refuse(const reading *self, span text, const char *fault) {
    cell_complain(self->into, self->index, "found \"%.*s\"; %s", QUOTED(text), fault);
}

static const char *keep_text(const reading *self, span text) {
    if (text.size == 0) return "";
    return builder_need(self->into, bump_copy(&self->into->table->memory, text.at, text.size));
}

/* Refuses a word that is neither one of the column's choices nor an export of its kind. */
static void refuse_unknown(const reading *self, span word) {
    const struct schemas *all = self->into->schemas;
    const char *kind = self->def->export_kind;
    char typed[100];
    snprintf(typed, sizeof typed, "%.*s", QUOTED(word));
    hint advice = hint_for(typed, self->into->faults);
    hint_offer_list(&advice, self->def->choices);
    for (size_t i = 0; kind && i < all->export_count; i++) {
        if (strcmp(all->exports[i].kind, kind) == 0) hint_offer(&advice, all->exports[i].name);
    }
    if (kind) {
        const char *text = hint_text(&advice);
        cell_complain(self->into, self->index, "no loaded module has the %s \"%.*s\"%s%s", kind,
                      QUOTED(word), text[0] ? "; " : "", text);
    } else {
        refuse(self, word, hint_text(&advice));
    }
}

static void add_reference(const reading *self, const char *key, struct reference **all,
                          size_t *count) {
    if (!ARRAY_EXTEND(*all, *count) && !builder_need(self->into, NULL)) return;
    int line = self->into->cells[self->index].line;
    (*all)[(*count)++] =
        (struct reference){key, line ? line : self->into->line, (uint32_t)self->index, NULL};
}

/* NULL if it is wrong. */
static const char *read_name(const reading *self, span text) {
    builder *into = self->into;
    const char *fault = name_fault(text);
    if (fault) {
        refuse(self, text, fault);
        return NULL;
    }
    if (self->def->export_kind && !schemas_have_export(into->schemas, self->def, text)) {
        refuse_unknown(self, text);
        return NULL;
    }
    const char *name = keep_text(self, text);
    if (name && (self->def->table || self->def->export_kind))
        add_reference(self, name, &into->table->references, &into->table->reference_count);
    if (name && self->def->column) add_reference(self, name, &into->mentions, &into->mention_count);
    return name;
}

static bool has_other_separator(span text) {
    static const char *const marks[] = {",", ";", "\uff0c", "\uff1b", "\u3001"};
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        if (memmem(text.at, text.size, marks[i], strlen(marks[i]))) return true;
    }
    return false;
}

static void read_names(const reading *self) {
    size_t count = 0;
    for (span rest = self->text, item; list_next(&rest, &item);) count++;
    if (count > NAMES_MAX || has_other_separator(self->text)) {
        refuse(self, self->text, "expected up to 64 names, with | between them");
        return;
    }
    const char **items = bump_take(&self->into->table->memory, count * sizeof *items);
    if (!builder_need(self->into, items)) return;
    tyd_names names = {items, 0};
    for (span rest = self->text, item; list_next(&rest, &item);) {
        const char *name = read_name(self, item);
        if (name) items[names.count++] = name;
    }
    memcpy(self->field, &names, sizeof names);
}

static bool has_decimals(const tyd_column_def *def) {
    return def->kind == TYD_COLUMN_FIXED || def->kind == TYD_COLUMN_DOUBLE;
}

static void refuse_range(const reading *self, int64_t min, int64_t max, bool has_max) {
    bool is_fixed = has_decimals(self->def);
    cell_complain(self->into, self->index, "found %.*s; expected %s%s %s%s", QUOTED(self->text),
                  has_max ? "from " : "",
                  is_fixed ? decimal_format(min).text : key_of_integer(min).text,
                  has_max ? "to " : "or more",
                  !has_max   ? ""
                  : is_fixed ? decimal_format(max).text
                             : key_of_integer(max).text);
}

static bool read_number(const reading *self, int64_t *value) {
    const tyd_column_def *def = self->def;
    decimal_style style = {has_decimals(def) ? 3 : 0, self->into->point_is_decimal};
    const char *fault = decimal_read(self->text, style, value);
    if (fault) {
        refuse(self, self->text, fault);
        return false;
    }
    bool is_narrow = def->size == sizeof(int32_t);
    int64_t unit = def->kind == TYD_COLUMN_MILLISECONDS ? TYD_MS(1) : 1;
    int64_t min = MAX(def->min, is_narrow ? INT32_MIN : INT64_MIN) / unit;
    int64_t stated_max = def->max == TYD_ZERO ? 0 : def->max ? def->max : INT64_MAX;
    int64_t max = MIN(stated_max, is_narrow ? INT32_MAX : INT64_MAX) / unit;
    if (*value < min || *value > max) {
        refuse_range(self, min, max, def->max || *value > max);
        return false;
    }
    *value *= unit;
    return true;
}

/* As 101,102 or 101 102 does. The decimals of 101,0 are no second number. */
static bool has_groups(span text) {
    for (size_t i = 1; i < text.size; i++) {
        bool is_wide_comma = strncmp(text.at + i, "\uff0c", strlen("\uff0c")) == 0;
        if (text.at[i] != ',' && text.at[i] != ' ' && !is_wide_comma) continue;
        size_t rest = text.size - i - 1;
        return rest > 2 || strspn(text.at + i + 1, "0") < rest;
    }
    return false;
}

/* 12,000 is no list of like numbers, but 101,102 may be. */
static bool may_be_list(span text) {
    enum { GROUP = sizeof "101" };
    for (size_t i = 0; i < text.size; i += GROUP) {
        if (text.at[i] < '1' || text.at[i] > '9' || (i > 0 && text.at[i - 1] != ',')) return false;
    }
    return text.size > GROUP && text.size % GROUP == GROUP - 1;
}

static const char *read_integer(const reading *self) {
    int64_t value;
    bool is_key = self->index == 0 || self->def->table;
    if (is_key && has_groups(self->text)) {
        refuse(self, self->text,
               "it could be several ids, or one with its thousands marked; write one, in digits "
               "alone");
        return NULL;
    }
    if (!read_number(self, &value)) return NULL;
    if (self->def->kind == TYD_COLUMN_INTEGER && may_be_list(self->text)) {
        tyd_row_warning(self->into, self->def->name,
                        "\"%.*s\" is read as one number; if it is, leave out the commas",
                        QUOTED(self->text));
    }
    int32_t narrow = (int32_t)value;
    memcpy(self->field, self->def->size == sizeof narrow ? (void *)&narrow : &value,
           self->def->size);
    return is_key ? read_name(self, span_of(key_of_integer(value).text)) : NULL;
}

static void read_double(const reading *self) {
    tyd_fixed value;
    if (read_number(self, &value))
        memcpy(self->field, &(double){tyd_fixed_to_double(value)}, sizeof(double));
}

static void read_milliseconds(const reading *self) {
    bool may_be_never = self->def->fallback && strcmp(self->def->fallback, "never") == 0;
    if (may_be_never && list_position("never|forever|permanent", self->text) >= 0) {
        memcpy(self->field, &(tyd_duration){TYD_FOREVER}, sizeof(tyd_duration));
    } else if (may_be_never && self->def->min > 0 && list_position("0|-1", self->text) >= 0) {
        refuse(self, self->text, "expected 1 or more, or a blank for no end");
    } else {
        reading bare = *self;
        bool has_unit =
            bare.text.size > 2 && span_is((span){bare.text.at + bare.text.size - 2, 2}, "ms");
        if (has_unit) bare.text = span_trim((span){bare.text.at, bare.text.size - 2});
        read_integer(&bare);
    }
}

static void read_boolean(const reading *self) {
    bool is_true = list_position(TRUTHS, self->text) >= 0;
    if (!is_true && list_position(FALSEHOODS, self->text) < 0)
        refuse(self, self->text, "expected true or false");
    memcpy(self->field, &is_true, sizeof is_true);
}

static void read_choice(const reading *self) {
    int position = list_position(self->def->choices, self->text);
    if (position < 0) {
        refuse_unknown(self, self->text);
    } else {
        memcpy(self->field, &position, sizeof position);
    }
}

static const char *read_value(const reading *self) {
    const char *text = NULL;
    switch (self->def->kind) {
    case TYD_COLUMN_TEXT: text = keep_text(self, self->text); break;
    case TYD_COLUMN_NAME: text = read_name(self, self->text); break;
    case TYD_COLUMN_NAMES: read_names(self); break;
    case TYD_COLUMN_INTEGER:
    case TYD_COLUMN_FIXED: return read_integer(self);
    case TYD_COLUMN_DOUBLE: read_double(self); break;
    case TYD_COLUMN_MILLISECONDS: read_milliseconds(self); break;
    case TYD_COLUMN_BOOLEAN: read_boolean(self); break;
    case TYD_COLUMN_CHOICE: read_choice(self); break;
    }
    if (text) memcpy(self->field, &text, sizeof text);
    return text;
}

const char *cell_refer(builder *self, size_t column, span name, const struct referent *to) {
    reading one = {.into = self, .index = column};
    tyd_table *table = self->table;
    const char *key = keep_text(&one, name);
    if (key) add_reference(&one, key, &table->references, &table->reference_count);
    if (!self->is_over) table->references[table->reference_count - 1].to = to;
    return key;
}

bool cell_is_placeholder(span text) {
    bool is_unlikely = text.size == 0 || text.size > 4 || (text.at[0] >= '0' && text.at[0] <= '9');
    return !is_unlikely && list_position(PLACEHOLDERS, text) >= 0;
}

span cell_list(const char *text) {
    return span_of(cell_is_placeholder(span_of(text)) ? "" : text);
}

bool cell_is_number(span text) {
    size_t digits = strspn(text.at, "+-0123456789., ");
    span unit =
        span_trim((span){text.at + MIN(digits, text.size), text.size - MIN(digits, text.size)});
    if (list_position("ms|s|%", unit) >= 0) text = span_trim((span){text.at, digits});
    return decimal_is_number(text);
}

static bool is_blank(const reading *self) {
    if (self->text.size == 0) return true;
    return self->index > 0 && self->def->kind != TYD_COLUMN_TEXT &&
           cell_is_placeholder(self->text) && list_position(self->def->choices, self->text) < 0;
}

bool cell_is_formula_error(span text) {
    return text.size > 0 && text.at[0] == '#' &&
           list_position("#N/A|#REF!|#VALUE!|#NAME?|#DIV/0!|#NUM!|#NULL!|#ERROR!", text) >= 0;
}

const char *cell_read(builder *self, size_t column, char *row) {
    const tyd_column_def *def = &self->schema->columns[column];
    reading one = {self, column, def, self->cells[column].text, row + def->offset};
    const char *empty = "";
    if (def->kind <= TYD_COLUMN_NAME) memcpy(one.field, &empty, def->size);
    if (self->cells[column].is_wrong) return NULL;
    if (cell_is_formula_error(one.text)) {
        refuse(&one, one.text, "a formula has failed in the spreadsheet");
        return NULL;
    }
    if (!is_blank(&one)) return read_value(&one);

    if (def->is_required) {
        cell_complain(self, column, "it is blank, and needs a value");
    } else if (def->fallback) {
        bool point_is_decimal = self->point_is_decimal;
        self->point_is_decimal = true;
        one.text = span_of(def->fallback);
        if (one.text.size > 0) read_value(&one);
        self->point_is_decimal = point_is_decimal;
    }
    return NULL;
}

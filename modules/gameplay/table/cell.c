/* Converts a cell's text to each kind of field. */
#include "table/cell.h"

#include <string.h>

#include "common/check.h"
#include "common/input/decimal.h"
#include "sheet/record.h"
#include "table/list.h"

/* Excel writes these two in its own language. */
#define TRUTHS "true|yes|y|t|on|x|1|1.0|1,0|wahr|vrai|verdadero|verdadeiro|vero|ja|oui|是|真|√|✓"
#define FALSEHOODS "false|no|n|f|off|0|0.0|0,0|falsch|faux|falso|nein|non|否|假"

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

static const char *read_integer(const reading *self, span text) {
    int64_t value;
    bool is_key = self->index == 0 || self->def->table;
    if (is_key && has_groups(text)) {
        value_refuse(
            self, text,
            "it could be several ids, or one with its thousands marked; write one, in digits "
            "alone");
        return NULL;
    }
    if (!value_read_integer(self, text, &value)) return NULL;
    if (self->def->kind == TYD_COLUMN_INTEGER && may_be_list(text)) {
        tyd_row_warning(self->into, self->def->name,
                        "\"%.*s\" is read as one number; if it is, leave out the commas",
                        QUOTED(text));
    }
    int32_t narrow = (int32_t)value;
    memcpy(self->field, self->def->size == sizeof narrow ? (void *)&narrow : &value,
           self->def->size);
    return is_key ? value_read_name(self, span_of(key_of_integer(value).text)) : NULL;
}

static void read_double(const reading *self, span text) {
    double value;
    if (value_read_double(self, text, &value)) memcpy(self->field, &value, sizeof value);
}

/* What a time such as "4s" or "1.5 min" comes to in milliseconds, or 0. */
static tyd_fixed in_milliseconds(const reading *self, span text) {
    size_t digits = MIN(strspn(text.at, "0123456789.,"), text.size);
    span unit = span_trim((span){text.at + digits, text.size - digits});
    if (unit.size == 0) return 0;
    int64_t factor = list_position("s|sec|secs|second|seconds", unit) >= 0   ? 1000
                     : list_position("m|min|mins|minute|minutes", unit) >= 0 ? 60 * 1000
                     : list_position("h|hr|hour|hours", unit) >= 0           ? 60 * 60 * 1000
                                                                             : 0;
    tyd_fixed number;
    if (factor == 0 ||
        decimal_read_fixed((span){text.at, digits}, self->into->point_is_decimal, &number))
        return 0;
    return number <= INT64_MAX / factor ? number * factor : 0;
}

static void read_milliseconds(const reading *self, span text) {
    bool may_be_never = self->def->fallback && strcmp(self->def->fallback, "never") == 0;
    tyd_fixed meant = in_milliseconds(self, text);
    if (meant > 0) {
        cell_complain(self->into, self->index,
                      "found \"%.*s\"; this column is in milliseconds, so write %s", QUOTED(text),
                      decimal_format(meant).text);
    } else if (may_be_never && list_position("never|forever|permanent", text) >= 0) {
        memcpy(self->field, &(tyd_duration){TYD_FOREVER}, sizeof(tyd_duration));
    } else if (may_be_never && self->def->min > 0 && list_position("0|-1", text) >= 0) {
        value_refuse(self, text, "expected 1 or more, or a blank for no end");
    } else {
        bool has_unit = text.size > 2 && span_is((span){text.at + text.size - 2, 2}, "ms");
        read_integer(self, has_unit ? span_trim((span){text.at, text.size - 2}) : text);
    }
}

static void read_boolean(const reading *self, span text) {
    if (!cell_is_boolean(text)) value_refuse(self, text, "expected true or false");
    memcpy(self->field, &(bool){list_position(TRUTHS, text) >= 0}, sizeof(bool));
}

static void read_choice(const reading *self, span text) {
    int position = list_position(self->def->choices, text);
    if (position < 0) {
        value_refuse_unknown(self, text);
    } else {
        memcpy(self->field, &position, sizeof position);
    }
}

static const char *read_value(const reading *self, const cell *from) {
    const char *text = NULL;
    switch (self->def->kind) {
    case TYD_COLUMN_TEXT: text = value_keep_text(self, from->text); break;
    case TYD_COLUMN_NAME: text = value_read_name(self, from->text); break;
    case TYD_COLUMN_INTEGER:
    case TYD_COLUMN_FIXED: return read_integer(self, from->text);
    case TYD_COLUMN_DOUBLE: read_double(self, from->text); break;
    case TYD_COLUMN_MILLISECONDS: read_milliseconds(self, from->text); break;
    case TYD_COLUMN_BOOLEAN: read_boolean(self, from->text); break;
    case TYD_COLUMN_CHOICE: read_choice(self, from->text); break;
    case TYD_COLUMN_NAMES:
    case TYD_COLUMN_INTEGERS:
    case TYD_COLUMN_DOUBLES: list_read(self, from); break;
    }
    if (text) memcpy(self->field, &text, sizeof text);
    return text;
}

const char *cell_refer(builder *self, size_t column, span name, const struct referent *to) {
    return value_refer(&(reading){.into = self, .index = column}, name, to);
}

void cell_redirect(builder *self, tyd_names names, const struct referent *to) {
    struct reference *all = self->table->references;
    for (size_t i = self->table->reference_count, left = names.count; i-- > 0 && left > 0;) {
        if (all[i].key != names.items[left - 1]) continue;
        all[i].to = to;
        left--;
    }
}

span cell_list(const char *text) {
    return span_of(value_is_placeholder(span_of(text)) ? "" : text);
}

bool cell_is_number(span text) {
    size_t digits = strspn(text.at, "+-0123456789., ");
    span unit =
        span_trim((span){text.at + MIN(digits, text.size), text.size - MIN(digits, text.size)});
    if (list_position("ms|s|%", unit) >= 0) text = span_trim((span){text.at, digits});
    return decimal_is_number(text);
}

bool cell_is_boolean(span text) {
    return list_position(TRUTHS, text) >= 0 || list_position(FALSEHOODS, text) >= 0;
}

const char *cell_formula_fault(span text, uint8_t traits) {
    if (traits & CELL_LACKS_VALUE)
        return "its formula has no stored value; open the workbook in a spreadsheet, and save it";
    bool has_failed =
        (traits & CELL_HAS_FAILED) ||
        (text.size > 0 && text.at[0] == '#' &&
         list_position("#N/A|#REF!|#VALUE!|#NAME?|#DIV/0!|#NUM!|#NULL!|#ERROR!|#SPILL!|#CALC!",
                       text) >= 0);
    return has_failed ? "a formula has failed in the spreadsheet" : NULL;
}

/* Why a cell can't be what its author meant, whatever its text; or NULL. */
static const char *fault_of(const reading *self, const cell *each, bool is_first) {
    const char *fault = cell_formula_fault(each->text, each->traits);
    if (fault) return fault;
    if ((each->traits & CELL_IS_DATE) && self->def->kind != TYD_COLUMN_TEXT)
        return "the spreadsheet has made it a date or a time; format it as text, and type it again";
    if ((each->traits & CELL_IS_GROUPED) && column_is_list(self->def) && !each->is_spread)
        return "it is shown with commas, but is stored as one number; format it as text, and type "
               "it again";
    if (!is_first && !column_is_list(self->def))
        return "another cell under the same heading has a value too, and the column is no list";
    return NULL;
}

static bool refuse_faulty(const reading *self, cell *first) {
    for (const cell *each = first; each; each = each->next) {
        const char *fault = fault_of(self, each, each == first);
        if (!fault) continue;
        first->column = each->column;
        if (each->traits & CELL_LACKS_VALUE) {
            cell_complain(self->into, self->index, "%s", fault);
        } else {
            value_refuse(self, each->text, fault);
        }
        return true;
    }
    return false;
}

static bool is_blank(const reading *self, const cell *each) {
    while (each && value_is_blank(self, each->text)) each = each->next;
    return !each;
}

const char *cell_read(builder *self, size_t column, char *row) {
    const tyd_column_def *def = &self->schema->columns[column];
    reading one = {self, column, def, row + def->offset};
    cell *first = &self->cells[column];
    const char *empty = "";
    if (def->kind <= TYD_COLUMN_NAME) memcpy(one.field, &empty, def->size);
    if (first->is_wrong || refuse_faulty(&one, first)) return NULL;
    if (!is_blank(&one, first)) return read_value(&one, first);

    if (def->is_required) {
        cell_complain(self, column, "it is blank, and needs a value");
    } else if (def->fallback) {
        bool point_is_decimal = self->point_is_decimal;
        self->point_is_decimal = true;
        cell fallback = {span_of(def->fallback), .column = first->column};
        if (fallback.text.size > 0) read_value(&one, &fallback);
        self->point_is_decimal = point_is_decimal;
    }
    return NULL;
}

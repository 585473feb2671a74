/* Reads a name or a number, and holds it to its column's range and references. */
#include "table/value.h"

#include <stdio.h>

#include "common/array.h"
#include "common/input/decimal.h"
#include "common/input/hint.h"

/* What people and exporters put in a cell that has no value. */
#define PLACEHOLDERS "-|--|\u2013|\u2014|null|none|n/a|na|\\N"

void value_refuse(const reading *self, span text, const char *fault) {
    cell_complain(self->into, self->index, "found \"%.*s\"; %s", QUOTED(text), fault);
}

const char *value_keep_text(const reading *self, span text) {
    if (text.size == 0) return "";
    return builder_need(self->into, bump_copy(&self->into->table->memory, text.at, text.size));
}

void value_refuse_unknown(const reading *self, span word) {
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
        value_refuse(self, word, hint_text(&advice));
    }
}

static void add_reference(const reading *self, const char *key, struct reference **all,
                          size_t *count) {
    if (!ARRAY_EXTEND(*all, *count) && !builder_need(self->into, NULL)) return;
    (*all)[(*count)++] = (struct reference){key, place_of_cell(self->into, self->index),
                                            (uint32_t)self->index, NULL};
}

const char *value_read_name(const reading *self, span text) {
    builder *into = self->into;
    const char *fault = name_fault(text);
    if (fault) {
        value_refuse(self, text, fault);
        return NULL;
    }
    if (self->def->export_kind && !schemas_have_export(into->schemas, self->def, text)) {
        value_refuse_unknown(self, text);
        return NULL;
    }
    const char *name = value_keep_text(self, text);
    if (name && (self->def->table || self->def->export_kind))
        add_reference(self, name, &into->table->references, &into->table->reference_count);
    if (name && self->def->column) add_reference(self, name, &into->mentions, &into->mention_count);
    return name;
}

const char *value_refer(const reading *self, span name, const struct referent *to) {
    tyd_table *table = self->into->table;
    const char *key = value_keep_text(self, name);
    if (key) add_reference(self, key, &table->references, &table->reference_count);
    if (!self->into->is_over) table->references[table->reference_count - 1].to = to;
    return key;
}

static bool has_decimals(const tyd_column_def *def) {
    return def->kind == TYD_COLUMN_FIXED || def->kind == TYD_COLUMN_DOUBLE ||
           def->kind == TYD_COLUMN_DOUBLES;
}

static int64_t stated_max(const tyd_column_def *def) {
    return def->max == TYD_ZERO ? 0 : def->max ? def->max : INT64_MAX;
}

static void refuse_range(const reading *self, span text, int64_t min, int64_t max, bool has_max) {
    bool is_fixed = has_decimals(self->def);
    cell_complain(self->into, self->index, "found %.*s; expected %s%s %s%s", QUOTED(text),
                  has_max ? "from " : "",
                  is_fixed ? decimal_format(min).text : key_of_integer(min).text,
                  has_max ? "to " : "or more",
                  !has_max   ? ""
                  : is_fixed ? decimal_format(max).text
                             : key_of_integer(max).text);
}

/* 25 where the most is 1 is likely to be 25%. */
static bool refuse_bare_percentage(const reading *self, span text, double value) {
    if (!has_decimals(self->def) || self->def->max != TYD_FIXED(1) || value <= 1 || value > 100 ||
        text.at[text.size - 1] == '%')
        return false;
    cell_complain(self->into, self->index,
                  "found %.*s; expected from %s to 1; for a percentage, write %.*s%%", QUOTED(text),
                  decimal_format(self->def->min).text, QUOTED(text));
    return true;
}

static const char *parse_integer(const reading *self, span text, int64_t *value) {
    bool point_is_decimal = self->into->point_is_decimal;
    if (has_decimals(self->def)) return decimal_read_fixed(text, point_is_decimal, value);
    if (text.size > 1 && text.at[text.size - 1] == '%')
        return "expected a whole number, not a percentage";
    return decimal_read(text, (decimal_style){0, point_is_decimal}, value);
}

bool value_read_integer(const reading *self, span text, int64_t *value) {
    const tyd_column_def *def = self->def;
    const char *fault = parse_integer(self, text, value);
    if (fault) {
        value_refuse(self, text, fault);
        return false;
    }
    bool is_narrow = def->size == sizeof(int32_t);
    int64_t unit = def->kind == TYD_COLUMN_MILLISECONDS ? TYD_MS(1) : 1;
    int64_t min = MAX(def->min, is_narrow ? INT32_MIN : INT64_MIN) / unit;
    int64_t max = MIN(stated_max(def), is_narrow ? INT32_MAX : INT64_MAX) / unit;
    if (*value < min || *value > max) {
        if (!refuse_bare_percentage(self, text, tyd_fixed_to_double(*value)))
            refuse_range(self, text, min, max, def->max || *value > max);
        return false;
    }
    *value *= unit;
    return true;
}

bool value_read_double(const reading *self, span text, double *value) {
    const tyd_column_def *def = self->def;
    const char *fault = decimal_read_double(text, self->into->point_is_decimal, value);
    if (fault) {
        value_refuse(self, text, fault);
        return false;
    }
    bool is_within = *value >= tyd_fixed_to_double(def->min) &&
                     (!def->max || *value <= tyd_fixed_to_double(stated_max(def)));
    if (!is_within && !refuse_bare_percentage(self, text, *value))
        refuse_range(self, text, def->min, stated_max(def), def->max);
    return is_within;
}

bool value_is_placeholder(span text) {
    bool is_unlikely = text.size == 0 || text.size > 4 || (text.at[0] >= '0' && text.at[0] <= '9');
    return !is_unlikely && list_position(PLACEHOLDERS, text) >= 0;
}

bool value_is_blank(const reading *self, span text) {
    if (text.size == 0) return true;
    return self->index > 0 && self->def->kind != TYD_COLUMN_TEXT && value_is_placeholder(text) &&
           list_position(self->def->choices, text) < 0;
}

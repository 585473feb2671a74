/* Turns each kind of field back into JSON. */
#include "table_json.h"

#include <float.h>
#include <stdlib.h>

#include "common/defs.h"
#include "common/input/decimal.h"
#include "common/json_output.h"
#include "support/must.h"
#include "table/field.h"

static void put_choice(json object, const tyd_column_def *column, int position) {
    span rest = span_of(column->choices), item;
    while (list_next(&rest, &item) && position-- > 0) continue;
    char *text = must_format("%.*s", (int)item.size, item.at);
    json_string(object, column->name, text);
    free(text);
}

static void put_names(json array, tyd_names names) {
    for (size_t i = 0; i < names.count; i++) json_string(array, NULL, names.items[i]);
}

static void put_integers(json array, tyd_integers list) {
    for (size_t i = 0; i < list.count; i++) json_signed(array, NULL, list.items[i]);
}

/* cJSON takes 15 digits for enough if they come near. */
static void put_double(json parent, const char *name, double value) {
    char digits[32];
    for (int count = DBL_DIG; count <= DBL_DECIMAL_DIG; count++) {
        snprintf(digits, sizeof digits, "%.*g", count, value);
        if (strtod(digits, NULL) == value) break;
    }
    json_digits(parent, name, digits);
}

static void put_doubles(json array, tyd_doubles list) {
    for (size_t i = 0; i < list.count; i++) put_double(array, NULL, list.items[i]);
}

static void put_field(json object, const tyd_column_def *column, const char *row) {
    table_field field = table_field_of(column, row);
    const char *name = column->name;
    switch (column->kind) {
    case TYD_COLUMN_TEXT:
    case TYD_COLUMN_NAME: json_string(object, name, field.text); break;
    case TYD_COLUMN_NAMES: put_names(json_array(object, name), field.names); break;
    case TYD_COLUMN_INTEGER: json_signed(object, name, field.integer); break;
    case TYD_COLUMN_FIXED: json_digits(object, name, decimal_format(field.integer).text); break;
    case TYD_COLUMN_DOUBLE: put_double(object, name, field.real); break;
    case TYD_COLUMN_INTEGERS: put_integers(json_array(object, name), field.integers); break;
    case TYD_COLUMN_DOUBLES: put_doubles(json_array(object, name), field.doubles); break;
    case TYD_COLUMN_MILLISECONDS:
        field.integer == TYD_FOREVER ? json_null(object, name)
                                     : json_signed(object, name, field.integer / TYD_MS(1));
        break;
    case TYD_COLUMN_BOOLEAN: json_boolean(object, name, field.truth); break;
    case TYD_COLUMN_CHOICE: put_choice(object, column, (int)field.integer); break;
    }
}

void table_print_json(FILE *stream, const tyd_export_def *export, const tyd_table *table) {
    tyd_table_def def = EXPORT_VALUE(tyd_table_def, export);
    json root = json_begin(&(bool){false}), rows = json_array(root, export->name);
    for (size_t i = 0; i < tyd_table_count(table); i++) {
        json row = json_object(rows, NULL);
        for (size_t c = 0; c < def.columns.count; c++)
            put_field(row, &def.columns.items[c], tyd_table_row(table, i));
    }
    char *text = must_have(json_finish(root));
    fprintf(stream, "%s\n", text);
    cJSON_free(text);
}

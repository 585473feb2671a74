/* Turns each kind of field back into JSON. */
#include "table_json.h"

#include <stdlib.h>

#include "common/defs.h"
#include "common/input/decimal.h"
#include "common/json_output.h"
#include "support/must.h"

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

static void put_field(json object, const tyd_column_def *column, const char *row) {
    union {
        const char *text;
        tyd_names names;
        int64_t wide;
        int32_t narrow;
        double real;
        bool truth;
    } field;
    memcpy(&field, row + column->offset, column->size);
    const char *name = column->name;
    switch (column->kind) {
    case TYD_COLUMN_TEXT:
    case TYD_COLUMN_NAME: json_string(object, name, field.text); break;
    case TYD_COLUMN_NAMES: put_names(json_array(object, name), field.names); break;
    case TYD_COLUMN_INTEGER:
        json_signed(object, name, column->size == sizeof field.wide ? field.wide : field.narrow);
        break;
    case TYD_COLUMN_FIXED: json_digits(object, name, decimal_format(field.wide).text); break;
    case TYD_COLUMN_DOUBLE: json_number(object, name, field.real); break;
    case TYD_COLUMN_MILLISECONDS:
        field.wide == TYD_FOREVER ? json_null(object, name)
                                  : json_signed(object, name, field.wide / TYD_MS(1));
        break;
    case TYD_COLUMN_BOOLEAN: json_boolean(object, name, field.truth); break;
    case TYD_COLUMN_CHOICE: put_choice(object, column, field.narrow); break;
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

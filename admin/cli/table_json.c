/* Turns each kind of field back into JSON. */
#include "table_json.h"

#include <stdlib.h>

#include "common/defs.h"
#include "common/input/decimal.h"
#include "json_output.h"
#include "must.h"

static cJSON *choice_at(const char *choices, int position) {
    span rest = span_of(choices), item;
    while (list_next(&rest, &item) && position-- > 0) continue;
    char *text = must_format("%.*s", (int)item.size, item.at);
    cJSON *value = cJSON_CreateString(text);
    free(text);
    return value;
}

static cJSON *value_of(const tyd_column_def *column, const char *row) {
    union {
        const char *text;
        tyd_names names;
        int64_t wide;
        int32_t narrow;
        double real;
        bool truth;
    } field;
    memcpy(&field, row + column->offset, column->size);
    switch (column->kind) {
    case TYD_COLUMN_TEXT:
    case TYD_COLUMN_NAME: return cJSON_CreateString(field.text);
    case TYD_COLUMN_NAMES:
        return field.names.count
                   ? cJSON_CreateStringArray(field.names.items, (int)field.names.count)
                   : cJSON_CreateArray();
    case TYD_COLUMN_INTEGER:
        return json_integer(column->size == sizeof field.wide ? field.wide : field.narrow);
    case TYD_COLUMN_FIXED: return cJSON_CreateRaw(decimal_format(field.wide).text);
    case TYD_COLUMN_DOUBLE: return cJSON_CreateNumber(field.real);
    case TYD_COLUMN_MILLISECONDS:
        return field.wide == TYD_FOREVER ? cJSON_CreateNull()
                                         : json_integer(field.wide / TYD_MS(1));
    case TYD_COLUMN_BOOLEAN: return cJSON_CreateBool(field.truth);
    case TYD_COLUMN_CHOICE: return choice_at(column->choices, field.narrow);
    }
    return NULL;
}

void table_print_json(FILE *stream, const tyd_export_def *export, const tyd_table *table) {
    tyd_table_def def = EXPORT_VALUE(tyd_table_def, export);
    fputc('{', stream);
    json_print(stream, cJSON_CreateString(export->name));
    fputs(":[", stream);
    for (size_t i = 0; i < tyd_table_count(table); i++) {
        cJSON *row = must_have(cJSON_CreateObject());
        for (size_t c = 0; c < def.columns.count; c++) {
            tyd_column_def column = def.columns.items[c];
            json_put(row, column.name, value_of(&column, tyd_table_row(table, i)));
        }
        if (i > 0) fputc(',', stream);
        json_print(stream, row);
    }
    fputs("]}\n", stream);
}

/* What clients get of the tables. Nothing goes unless something asks for it, and whatever keeps it
 * back has the last word. */
#pragma once

#include "common/input/problems.h"
#include "schema/schema.h"
#include "table/table.h"

typedef struct {
    const tyd_column_def *def;
    const char *code_name; /* in Pascal case */
} shipped_column;

typedef struct {
    const char *name, *code_name;
    const tyd_table *rows;
    shipped_column *columns; /* the key is first */
    size_t column_count;
} shipped_table;

typedef struct {
    schema memory; /* only for its names */
    shipped_table *tables;
    size_t count;
} shipment;

/* These declare `table` and `column`. */
#define FOR_EACH_TABLE(all) \
    for (const shipped_table *table = (all)->tables; table < (all)->tables + (all)->count; table++)
#define FOR_EACH_COLUMN(of)                            \
    for (const shipped_column *column = (of)->columns; \
         column < (of)->columns + (of)->column_count; column++)

/* Each of `asked` is TABLE, TABLE.COLUMN or *. It prints what goes and what stays. The result lasts
 * until the handler returns; free it, problems or not. */
shipment shipment_choose(tyd_ctx *ctx, tyd_names asked, problems *faults);
void shipment_free(shipment *self);

bool row_is_shipped(const tyd_table *table, size_t index);

/* Whether a blank leaves it with no value: a name, or a time that may be never. */
bool column_may_lack_value(const shipped_table *table, const shipped_column *column);

/* For its field in the code. */
const char *column_comment(schema *memory, const shipped_table *table,
                           const shipped_column *column);

/* The tables that inputs are read for, and what must hold of their rows. */
#include "table_reading.h"

#include <math.h>
#include <tickyard/game.h>

#include "common/input/text_file.h"
#include "common/utf8.h"
#include "complaints.h"
#include "table/field.h"
#include "table/sources.h"
#include "yard.h"

typedef struct {
    int64_t id;
    int32_t price;
    int rarity;
    tyd_fixed weight;
    tyd_duration cooldown;
    bool is_bound;
    const char *story;
    const char *grants;
    tyd_names tags;
    int64_t becomes;
    double chance;
    tyd_integers parts;
    tyd_doubles odds;
} item;

#define COLUMN(field, column_kind) \
    .name = #field, TYD_FIELD(item, field), .kind = TYD_COLUMN_##column_kind

static const tyd_table_def items = {
    .row_size = sizeof(item),
    .is_optional = true,
    .columns = TYD_COLUMNS(
        {COLUMN(id, INTEGER), .min = -5}, {COLUMN(price, INTEGER), .is_required = true},
        {COLUMN(rarity, CHOICE), .choices = "common|rare"},
        {COLUMN(weight, FIXED), .min = INT64_MIN + 1},
        {COLUMN(cooldown, MILLISECONDS), .fallback = "never"}, {COLUMN(is_bound, BOOLEAN)},
        {COLUMN(story, TEXT)}, {COLUMN(grants, NAME), .table = "buffs"}, {COLUMN(tags, NAMES)},
        {COLUMN(becomes, INTEGER), .table = "items"}, {COLUMN(chance, DOUBLE), .max = TYD_FIXED(1)},
        {COLUMN(parts, INTEGERS), .table = "items", .choices = "0"}, {COLUMN(odds, DOUBLES)}),
};

static const tyd_module_def shop =
    TYD_MODULE_DEF(.name = "shop", .exports = TYD_EXPORTS(TYD_TABLE("items", items)));

static struct schemas schemas;

static void gather(tyd_ctx *ctx, void *user) {
    CHECK(schemas_gather(ctx, &schemas, &(problems){0}));
}

void table_reading_set_up(void) {
    tyd_sim *sim = yard_start(yard_create(0, 1, tyd_game_module(), &shop));
    yard_run(sim, gather, NULL);
    tyd_sim_destroy(sim);
}

static void check_name(const char *name) {
    CHECK(name && utf8_is_valid(name) && strlen(name) <= TYD_NAME_MAX);
}

/* A blank leaves 0, whatever the range. */
static void check_integer(const tyd_column_def *column, int64_t value) {
    if (value == 0 || (value == TYD_FOREVER && column->kind == TYD_COLUMN_MILLISECONDS)) return;
    CHECK(value >= column->min && (column->max == 0 || value <= column->max));
}

static void check_double(const tyd_column_def *column, double value) {
    CHECK(isfinite(value) && (value == 0 || value >= tyd_fixed_to_double(column->min)));
    CHECK(column->max == 0 || value <= tyd_fixed_to_double(column->max));
}

static void check_list(const tyd_column_def *column, table_field field) {
    CHECK(field.names.count <= (column->kind == TYD_COLUMN_NAMES ? 64 : 1024));
    for (size_t i = 0; i < field.names.count; i++) {
        if (column->kind == TYD_COLUMN_NAMES) check_name(field.names.items[i]);
        if (column->kind == TYD_COLUMN_INTEGERS) check_integer(column, field.integers.items[i]);
        if (column->kind == TYD_COLUMN_DOUBLES) check_double(column, field.doubles.items[i]);
    }
}

static void check_field(const tyd_column_def *column, table_field field) {
    switch (column->kind) {
    case TYD_COLUMN_TEXT: CHECK(utf8_is_valid(field.text)); break;
    case TYD_COLUMN_NAME: check_name(field.text); break;
    case TYD_COLUMN_BOOLEAN: CHECK(*(const uint8_t *)&field <= 1); break;
    case TYD_COLUMN_CHOICE: CHECK(field.integer >= 0); break;
    case TYD_COLUMN_DOUBLE: check_double(column, field.real); break;
    default:
        column_is_list(column) ? check_list(column, field) : check_integer(column, field.integer);
    }
}

static void check_accepted(const tyd_table *table, const struct schema *schema) {
    for (size_t i = 0; i < tyd_table_count(table); i++) {
        const char *row = tyd_table_row(table, i), *key = tyd_table_key(table, i);
        CHECK(key && key[0] && tyd_table_find(table, key) == row);
        for (size_t c = 0; c < schema->column_count; c++)
            check_field(&schema->columns[c], table_field_of(&schema->columns[c], row));
    }
}

void table_reading_run(tyd_bytes input) {
    problems faults = complaints_about(input);
    struct library *draft = library_draft(NULL, &schemas, &faults);
    CHECK(draft && input.data);
    library_read(draft, &schemas, &(tyd_table_source){.path = INPUT_PATH, .text = input}, &faults);
    library_check(draft, &schemas, &faults);
    CHECK(!faults.lacked_memory);
    size_t read = 0;
    for (size_t i = 0; i < draft->count && faults.count == 0; i++) {
        read += tyd_table_path(draft->tables[i]) != NULL;
        check_accepted(draft->tables[i], &schemas.items[i]);
    }
    CHECK(faults.count > 0 || read == 1 || (read > 1 && file_is_archive(input)));
    library_free(draft);
}

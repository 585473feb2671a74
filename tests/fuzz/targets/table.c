/* A table in CSV or JSON: the library's, or one with an integer key and every kind of column. */
#include <tickyard/game.h>

#include "common/utf8.h"
#include "complaints.h"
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
        {COLUMN(becomes, INTEGER), .table = "items"}),
};

static const tyd_module_def shop =
    TYD_MODULE_DEF(.name = "shop", .exports = TYD_EXPORTS(TYD_TABLE("items", items)));

static struct schemas schemas;

static void gather(tyd_ctx *ctx, void *user) {
    CHECK(schemas_gather(ctx, &schemas, &(problems){0}));
}

static void set_up(void) {
    tyd_sim *sim = yard_start(yard_create(0, 1, tyd_game_module(), &shop));
    yard_run(sim, gather, NULL);
    tyd_sim_destroy(sim);
}

static void check_name(const char *name) {
    CHECK(name && utf8_is_valid(name) && strlen(name) <= TYD_NAME_MAX);
}

/* In the units of the column's `min` and `max`. */
static int64_t number_in(const tyd_column_def *column, const void *field) {
    if (column->kind == TYD_COLUMN_DOUBLE) return tyd_fixed_of(*(const double *)field);
    return column->size == 4 ? *(const int32_t *)field : *(const int64_t *)field;
}

static void check_number(const tyd_column_def *column, const void *field) {
    int64_t value = number_in(column, field);
    if (value == 0 || (value == TYD_FOREVER && column->kind == TYD_COLUMN_MILLISECONDS)) return;
    CHECK(value >= column->min && (column->max == 0 || value <= column->max));
}

static void check_field(const tyd_column_def *column, const void *field) {
    const tyd_names *names = column->kind == TYD_COLUMN_NAMES ? field : &(tyd_names){0};
    for (size_t i = 0; i < names->count; i++) check_name(names->items[i]);
    switch (column->kind) {
    case TYD_COLUMN_TEXT: CHECK(utf8_is_valid(*(const char *const *)field)); break;
    case TYD_COLUMN_NAME: check_name(*(const char *const *)field); break;
    case TYD_COLUMN_NAMES: CHECK(names->count <= 64); break;
    case TYD_COLUMN_BOOLEAN: CHECK(*(const uint8_t *)field <= 1); break;
    case TYD_COLUMN_CHOICE: CHECK(*(const int *)field >= 0); break;
    default: check_number(column, field);
    }
}

static void check_accepted(const tyd_table *table, const struct schema *schema) {
    for (size_t i = 0; i < tyd_table_count(table); i++) {
        const char *row = tyd_table_row(table, i), *key = tyd_table_key(table, i);
        CHECK(key && key[0] && tyd_table_find(table, key) == row);
        for (size_t c = 0; c < schema->column_count; c++)
            check_field(&schema->columns[c], row + schema->columns[c].offset);
    }
}

static void run(tyd_bytes input) {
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
    CHECK(faults.count > 0 || read == 1);
    library_free(draft);
}

static void sow(void) {
    add_seed(
        LITERAL("name,duration_ms,max_stacks,modifiers,tags\na,100,2,b+1,c\nb,200,3,a*2,c|a\n"));
    add_seed(LITERAL("name;hp;speed;route\na;100;2,5;1 1|2 0\nb;200;3;\n"));
    add_seed(LITERAL("id\tprice\tweight\tcooldown\tbecomes\n1\t0\t0.5\t9\t9\n9\t1\t-1\t0\t1\n"));
    add_seed_in_two_encodings(
        "name,duration_ms,period_ms,effect,amount,refresh,modifiers,tags,blocked_by,diminish\r\n"
        "poison,\"12,000\",1500 "
        "ms,damage,1.2E+02,extend,speed-30%|attack*1.5,bane|dot,ward,fear\r\n"
        "ward,never,-,shield,299.99999999999994,,\"max_hp+\"\"1\",ward,,\r\n");
    add_seed(
        LITERAL("Monsters\n##var\tName\tHP\tAttack cooldown (ms)\tdrive\troute\tbrain\tskills\n"
                "\twolf\t1 500\t900\tevent\t5 0|5 -2,5\tmelee\tbite\n#\tx\n"));
    add_seed(LITERAL("id;price;rarity;weight;cooldown;is_bound;story;tags;becomes\n"
                     "1;10;rare;2,5;never;yes;\"caf\xe9\nau lait\";a|b;2\n2;0;;-1;5;x;#REF!;;1\n"));
    add_seed(
        LITERAL("name,phases,pack,rules\nimp,a|b,imps within 5,\"in a, below 30% hp, enter b and "
                "call two imps, up to 4 | every 5 to 8 s, heal 2.5%; 3 foes within 5: forget "
                "threat. target has \"\"x y\"\", use z on a random foe\"\n"));
    add_seed(LITERAL("name,range,radius,area,arc,cast_ms,cost,healing\na,5,2,ground,,900,-1,7\n"
                     "b,,3,,90,,2.5,\n"));
    add_seed(LITERAL("id|price|stroy\n7|\xa3\xb1|\xd6\xd0\xce\xc4\n"));
    add_seed(LITERAL(
        "{\"items\": [{\"id\": 1, \"price\": 5e3, \"tags\": [\"a\", 2], \"story\": \"\\u00e9\",\n"
        "\"is_bound\": true, \"weight\": -9223372036854775.807, \"grants\": null},]}"));
    add_seed(
        LITERAL("[{\"name\": \"a\", \"max_stacks\": 3, \"hooks\": [], \"offline\": \"run\"}]"));
}

const fuzz_target table_target = {"table", 4096, set_up, sow, run};

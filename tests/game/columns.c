/* Reloads and loads that add, change and remove tables and their columns. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "game/world.h"

static char folder[] = "/tmp/tickyard-columns-XXXXXX";
static const char *const file_names[] = {"ores.csv", "gems.csv"};
enum { ORES, GEMS, FILES };

static const char *path_of(int file) {
    static char path[sizeof folder + 16];
    snprintf(path, sizeof path, "%s/%s", folder, file_names[file]);
    return path;
}

static void write_file(int file, const char *text) {
    FILE *out = fopen(path_of(file), "w");
    cr_assert(out && fputs(text, out) >= 0 && fclose(out) == 0);
}

static void close_mine(void) {
    close_world();
    for (int file = 0; file < FILES; file++) unlink(path_of(file));
    rmdir(folder);
}

TestSuite(columns, .fini = close_mine);

enum { OP_WEIGH = 3000, OP_WEIGH_SLOWLY };

typedef struct {
    const char *name;
    int32_t weight;
} old_ore;

typedef struct {
    const char *name;
    int64_t price;
    int64_t weight;
} new_ore;

#define KEY(type) \
    { "name", TYD_FIELD(type, name), .kind = TYD_COLUMN_NAME }
#define AMOUNT(type, field) \
    { #field, TYD_FIELD(type, field), .kind = TYD_COLUMN_INTEGER, .is_required = true }

static const tyd_table_def old_ores = {
    sizeof(old_ore), .columns = TYD_COLUMNS(KEY(old_ore), AMOUNT(old_ore, weight))};
static const tyd_table_def new_ores = {
    sizeof(new_ore),
    .columns = TYD_COLUMNS(KEY(new_ore), AMOUNT(new_ore, price), AMOUNT(new_ore, weight))};

static const void *find_tin(tyd_ctx *ctx) {
    return tyd_table_find(tyd_table_get(ctx, "ores"), "tin");
}

static tyd_status weigh_as_of_old(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    if (msg->opcode == OP_WEIGH_SLOWLY) {
        OK(tyd_sleep(ctx, TYD_SEC(1)));
        const tyd_export *each;
        for (size_t i = 0; (each = tyd_export_at(ctx, i)); i++)
            cr_assert_str_neq(each->def.name, "shine");
        tyd_table_source stale = {"ores", .text = tyd_text("name,weight\ntin,1\n")};
        EXPECT(tyd_tables_load(ctx, &stale, 1), TYD_REFUSED);
    }
    return say(ctx, ((const old_ore *)find_tin(ctx))->weight);
}

static tyd_status weigh_anew(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    const new_ore *tin = find_tin(ctx);
    return say(ctx, tin->price * 100 + tin->weight);
}

static tyd_status migrate(tyd_ctx *ctx, void *state, const tyd_migration *old) {
    return weigh_anew(ctx, state, NULL);
}

#define HANDLERS(function)                               \
    TYD_HANDLERS({.opcode = OP_WEIGH, .fn = (function)}, \
                 {.opcode = OP_WEIGH_SLOWLY, .fn = (function), .awaits = true})

static const tyd_actor_def old_scales = {"scales", .route = TYD_SERVICE,
                                         .handlers = HANDLERS(weigh_as_of_old)};
static const tyd_actor_def new_scales = {"scales", .route = TYD_SERVICE,
                                         .handlers = HANDLERS(weigh_anew)};
static const tyd_actor_def migrating_scales = {
    "scales",           .route = TYD_SERVICE,  .state_size = 8,
    .state_version = 1, .on_migrate = migrate, .handlers = HANDLERS(weigh_anew)};

#define MINE(scales, ...)                                                \
    TYD_MODULE_DEF(.name = "mine", .opcodes = TYD_OPCODES({3000, 3099}), \
                   .actors = TYD_ACTORS(&(scales)), .exports = TYD_EXPORTS(__VA_ARGS__))
#define EFFECT(name) \
    { "effect", (name), &(const tyd_effect_def){0}, sizeof(tyd_effect_def) }

static const tyd_module_def old_mine =
    MINE(old_scales, TYD_TABLE("ores", old_ores), EFFECT("glow"));
static const tyd_module_def new_mine =
    MINE(new_scales, TYD_TABLE("ores", new_ores), EFFECT("glow"), EFFECT("shine"));
static const tyd_module_def migrating_mine = MINE(migrating_scales, TYD_TABLE("ores", new_ores));
static const tyd_module_def rich_mine =
    MINE(old_scales, TYD_TABLE("gems", old_ores), TYD_TABLE("ores", old_ores));
static const tyd_module_def jeweller =
    TYD_MODULE_DEF(.name = "jeweller", .exports = TYD_EXPORTS(TYD_TABLE("gems", old_ores)));

static void open_mine(void) {
    cr_assert(mkdtemp(folder));
    write_file(ORES, "name,weight\ntin,7\n");
    build_stage((tyd_sim_def){.cores = 2, .log_level = TYD_LOG_ERROR});
    tyd_setting tables = {"tables", .value = folder};
    tyd_load_def game = {.module = tyd_game_module(), .settings = {&tables, 1}};
    OK(tyd_runtime_load(stage.runtime, &game, NULL));
    OK(tyd_runtime_load(stage.runtime, &(tyd_load_def){.module = &old_mine}, NULL));
    OK(tyd_runtime_start(stage.runtime, NULL));
    stage.director = tyd_runtime_find(stage.runtime, "director");
}

static void reload(const tyd_module_def *next) {
    tyd_error error = {""};
    tyd_reload_def def = {"mine", next, .previous = !next};
    cr_assert_eq(tyd_runtime_reload(stage.runtime, &def, 1, NULL, &error), TYD_OK, "%s",
                 error.message);
}

/* By a dry run too, and in the same words. */
static void expect_refusal(const tyd_module_def *next, const char *why) {
    tyd_error foreseen, error;
    tyd_reload_def def = {.module = next};
    EXPECT(tyd_runtime_check_reload(stage.runtime, &def, 1, &foreseen), TYD_INVALID);
    EXPECT(tyd_runtime_reload(stage.runtime, &def, 1, NULL, &error), TYD_INVALID);
    cr_assert(strstr(error.message, why), "found \"%s\"; expected \"%s\"", error.message, why);
    cr_assert_str_eq(foreseen.message, error.message);
}

static void tell(const char *service, uint16_t opcode) {
    OK(tyd_post(stage.runtime, tyd_runtime_find(stage.runtime, service), opcode, TYD_NO_BODY));
    advance_ms(10);
}

static int64_t weigh(void) {
    tell("scales", OP_WEIGH);
    return stage.journal[stage.entries - 1].value;
}

static size_t count_gems(void) {
    size_t count = 0;
    AS(stage.director) count = tyd_table_count(tyd_table_get(ctx, "gems"));
    return count;
}

Test(columns, a_reload_reads_a_table_anew_for_other_columns_and_so_does_a_rollback) {
    open_mine();
    write_file(ORES, "name,weight,price\ntin,8,3\n");
    OK(tyd_runtime_check_reload(stage.runtime, &(tyd_reload_def){.module = &new_mine}, 1, NULL));
    reload(&old_mine);
    EXPECT(weigh(), 7);
    reload(&new_mine);
    EXPECT(weigh(), 308);
    reload(NULL);
    EXPECT(weigh(), 8);
}

Test(columns, a_handler_that_waits_through_reloads_keeps_to_its_own_rows) {
    open_mine();
    tell("scales", OP_WEIGH_SLOWLY);
    write_file(ORES, "name,weight,price\ntin,8,3\n");
    reload(&new_mine);
    reload(&old_mine);
    reload(&new_mine);
    write_file(ORES, "name,weight,price\ntin,9,4\n");
    tell(TYD_TABLES_SERVICE, TYD_OP_RELOAD_TABLES);
    advance_ms(1000);
    EXPECT(weigh(), 409);
    EXPECT(stage.entries, 2);
    EXPECT(stage.journal[0].value, 7);
}

Test(columns, a_migration_sees_the_new_rows) {
    open_mine();
    write_file(ORES, "name,weight,price\ntin,8,3\n");
    reload(&migrating_mine);
    EXPECT(stage.entries, 1);
    EXPECT(stage.journal[0].value, 308);
}

Test(columns, a_file_that_does_not_suit_the_new_columns_refuses_the_reload_with_its_place) {
    open_mine();
    expect_refusal(&new_mine, "ores.csv:1: ");
    write_file(ORES, "name,weight,price\ntin,8,3\nlead,9,dear\n");
    expect_refusal(&new_mine, "ores.csv:3: column C (price): found \"dear\"");
    EXPECT(weigh(), 7);
}

Test(columns, a_table_that_came_from_a_text_is_read_from_that_again) {
    open_mine();
    unlink(path_of(ORES));
    OK(load_table("ores", "name,weight,price\ntin,5,6\n"));
    reload(&new_mine);
    EXPECT(weigh(), 605);
}

Test(columns, a_reload_adds_a_table_and_removes_it) {
    open_mine();
    expect_refusal(&rich_mine, "the table \"gems\" needs a file here");
    write_file(GEMS, "name,weight\nopal,1\njet,2\n");
    reload(&rich_mine);
    EXPECT(count_gems(), 2);
    reload(&old_mine);
    EXPECT(count_gems(), 0);
    tell(TYD_TABLES_SERVICE, TYD_OP_RELOAD_TABLES);
    EXPECT(weigh(), 7);
}

Test(columns, a_module_that_is_loaded_later_brings_its_table) {
    open_mine();
    expect_refusal(&jeweller, "the table \"gems\" needs a file here");
    write_file(GEMS, "name,weight\nopal,1\n");
    OK(tyd_runtime_load(stage.runtime, &(tyd_load_def){.module = &jeweller}, NULL));
    EXPECT(count_gems(), 1);
}

Test(columns, an_export_that_a_row_names_is_not_retired) {
    open_mine();
    write_file(GEMS, "name,weight\n");
    OK(load_table("buffs", "name,effect\nhalo,glow\n"));
    expect_refusal(&rich_mine, ":2: column B (effect): the effect \"glow\" would be gone");
    OK(load_table("buffs", "name\nhalo\n"));
    reload(&rich_mine);
}

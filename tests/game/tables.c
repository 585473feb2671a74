/* Tables in a running server. */
#include <stdio.h>
#include <unistd.h>

#include "game/world.h"

static char folder[] = "/tmp/tickyard-tables-XXXXXX";
static char path[100];

static void write_items(const char *text) {
    FILE *file = fopen(path, "w");
    cr_assert(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static void make_folder(void) {
    cr_assert(mkdtemp(folder));
    snprintf(path, sizeof path, "%s/items.csv", folder);
}

static void clear_up(void) {
    close_stage();
    unlink(path);
    rmdir(folder);
}

TestSuite(tables, .init = make_folder, .fini = clear_up);

typedef struct {
    int32_t id;
    int32_t price;
    const char *grants;
} item;

static tyd_column_def columns[] = {
    {.name = "id", TYD_FIELD(item, id), .kind = TYD_COLUMN_INTEGER},
    {.name = "price", TYD_FIELD(item, price), .kind = TYD_COLUMN_INTEGER, .fallback = "5"},
    {.name = "grants", TYD_FIELD(item, grants), .kind = TYD_COLUMN_NAME, .table = "buffs"},
};
static const tyd_table_def items = {.row_size = sizeof(item), .columns = TYD_LIST(columns)};
static const tyd_module_def shop =
    TYD_MODULE_DEF(.name = "shop", .exports = TYD_EXPORTS(TYD_TABLE("items", items)));

static char said[1000];

static void note_report(void *context, tyd_log_level level, const char *text) {
    snprintf(said, sizeof said, "%s", text);
}

static tyd_status open_shop(const char *text) {
    write_items(text);
    build_stage((tyd_sim_def){.cores = 3, .log_level = TYD_LOG_ERROR + 1});
    tyd_setting settings[] = {{"tables", folder + strlen("/tmp/"), NULL}};
    tyd_load_def game = {
        .module = tyd_game_module(), .settings = TYD_LIST(settings), .folder = "/tmp"};
    OK(tyd_runtime_load(stage.runtime, &game, NULL));
    OK(tyd_runtime_load(stage.runtime, &(tyd_load_def){.module = &shop}, NULL));
    tyd_status status = tyd_runtime_prepare(stage.runtime, note_report, NULL, NULL);
    if (status == TYD_OK) OK(tyd_runtime_start(stage.runtime, NULL));
    stage.director = tyd_runtime_find(stage.runtime, "director");
    return status;
}

static int price_on(uint32_t core) {
    int price = 0;
    AS(PUPPET(core))
    price = ((const item *)tyd_table_find_integer(tyd_table_get(ctx, "items"), 7))->price;
    return price;
}

static tyd_status reload_status;

static tyd_status reload(tyd_ctx *ctx) {
    tyd_bytes report;
    reload_status = tyd_call(ctx, tyd_find(ctx, TYD_TABLES_SERVICE), TYD_OP_RELOAD_TABLES,
                             TYD_NO_BODY, &report);
    snprintf(said, sizeof said, "%.*s", (int)report.size,
             report.size ? (const char *)report.data : "");
    return TYD_OK;
}

Test(tables, a_reload_reaches_every_core_and_a_bad_one_changes_nothing) {
    OK(open_shop("id\n7\n"));
    EXPECT(price_on(2), 5);
    write_items("id,price\n7,60\n");
    RUN(stage.director, reload);
    OK(reload_status);
    for (uint32_t core = 0; core < 3; core++) EXPECT(price_on(core), 60);

    write_items("id,price\n7,61\n8,3000000000\n");
    RUN(stage.director, reload);
    EXPECT(reload_status, TYD_INVALID);
    cr_assert(strstr(
        said, "items.csv:3: column B (price): found 3000000000; expected from 0 to 2147483647\n"));
    EXPECT(price_on(0), 60);
}

Test(tables, a_swap_may_not_take_away_what_another_table_refers_to) {
    OK(open_shop("id\n7\n"));
    AS(stage.director) {
        tyd_table_source both[] = {{.text = {"id,grants\n7,glow", 16}},
                                   {"buffs", .text = {"name\nglow", 9}}};
        OK(tyd_tables_load(ctx, both, 2));
    }
    EXPECT(load_table("buffs", "name\nshine"), TYD_INVALID);
    EXPECT(load_table("potions", "name"), TYD_INVALID);
    AS(stage.director) cr_assert_str_eq(tyd_table_key(tyd_table_get(ctx, "buffs"), 0), "glow");
}

Test(tables, a_definition_that_can_not_work_is_refused_with_the_cause) {
    columns[1].kind = TYD_COLUMN_FIXED;
    EXPECT(open_shop("id\n"), TYD_INVALID);
    cr_assert_str_eq(said, "items: the table's column \"price\" has a field whose type does not "
                           "suit its kind; use TYD_FIELD");
    EXPECT(tyd_runtime_start(stage.runtime, NULL), TYD_INVALID);
}

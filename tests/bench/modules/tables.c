/* Reads a table of buffs from CSV, and then finds each of its rows. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <tickyard/game.h>

#include "common/stopwatch.h"
#include "modules/module.h"

enum { ROUNDS = 3 };

static char *write_csv(uint64_t rows) {
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    REQUIRE(out);
    fputs("name,duration_ms,period_ms,effect,amount,modifiers,tags\n", out);
    for (uint64_t row = 0; row < rows; row++)
        fprintf(out, "buff %" PRIu64 ",12000,3000,damage,%" PRIu64 ",attack+5%%|speed*0.9,poison\n",
                row, row);
    REQUIRE(fclose(out) == 0);
    return text;
}

static tyd_status measure(tyd_ctx *ctx) {
    uint64_t rows = size_setting(ctx, "rows");
    char *text = write_csv(rows);
    stopwatch watch = {0};
    for (int round = 0; round < ROUNDS; round++) {
        stopwatch_start(&watch);
        REQUIRE_OK(tyd_tables_load(ctx, &(tyd_table_source){"buffs", .text = tyd_text(text)}, 1));
        const tyd_table *table = tyd_table_get(ctx, "buffs");
        REQUIRE(tyd_table_count(table) == rows);
        for (size_t row = 0; row < rows; row++)
            REQUIRE(tyd_table_find(table, tyd_table_key(table, row)) == tyd_table_row(table, row));
        stopwatch_stop(&watch, rows);
    }
    free(text);
    return finish(stopwatch_mean(&watch));
}

BENCH_MODULE(.name = "rows", .on_prepare = measure, .settings = TYD_SETTINGS(SIZE_SETTING("rows")));

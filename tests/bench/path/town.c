/* Builds the town. */
#include "path/town.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/bench.h"

static const town *opening;

/* A box whose top slopes along x. */
static void write_block(FILE *out, tyd_wall area, double left, double right) {
    for (int i = 0; i < 8; i++) {
        double top = i & 2 ? right : left;
        fprintf(out, "v %g %g %g\n", i & 2 ? area.x1 : area.x0, i & 4 ? top : -1,
                i & 1 ? area.y1 : area.y0);
    }
    fputs("f -4 -3 -1 -2\nf -8 -6 -5 -7\nf -8 -7 -3 -4\nf -6 -2 -1 -5\nf -8 -4 -2 -6\nf -7 -5 -1 "
          "-3\n",
          out);
}

static void write_town(FILE *out) {
    write_block(out, (tyd_wall){0, 0, 100, 100}, 0, 0);
    write_block(out, (tyd_wall){46, 0, 54, 100}, 1.5, 1.5);
    for (int y = 10; y < 100; y += 25) {
        write_block(out, (tyd_wall){42, y, 46, y + 5}, 0, 1.5);
        write_block(out, (tyd_wall){54, y - 6, 58, y - 1}, 1.5, 0);
    }
    for (int i = 0; i < 60; i++) {
        int column = i % 6, row = i / 6;
        double x = (column < 3 ? 7 : 29) + 11 * column + i * 7 % 3,
               y = 1 + 9.5 * row + 3 * (column % 2);
        write_block(out, (tyd_wall){x, y, x + 4 + i % 4, y + 4 + i * 5 % 3}, 4, 4);
    }
}

static tyd_status bake(tyd_ctx *ctx) {
    return tyd_level_check(ctx, &(tyd_zone_def){.level = opening->path}, NULL);
}

static const tyd_module_def baker = TYD_MODULE_DEF(.name = "baker", .on_prepare = bake);

tyd_sim *town_open(town *self, const tyd_module_def *module) {
    char folder[] = "/tmp/tickyard-bench-XXXXXX";
    REQUIRE(mkdtemp(folder));
    snprintf(self->path, sizeof self->path, "%s/town.obj", folder);
    snprintf(self->bake_path, sizeof self->bake_path, "%s.baked", self->path);
    FILE *out = fopen(self->path, "we");
    REQUIRE(out);
    write_town(out);
    REQUIRE(fclose(out) == 0);
    for (int i = 0; i < JOURNEY_ENDS; i++) {
        self->starts[i] = (tyd_point){2 + i % 3, 3 + 3 * i};
        self->goals[i] = (tyd_point){98 - i % 3, 3 + 3 * i};
    }

    /* The clock stands still, so the budget would never be filled again. */
    tyd_setting budget = {.name = "search_budget", .value = "2000000000"};
    const tyd_load_def modules[] = {{.module = tyd_game_module(), .settings = {&budget, 1}},
                                    {.module = &baker},
                                    {.module = module}};
    tyd_sim *sim;
    opening = self;
    REQUIRE(tyd_sim_create(&(tyd_sim_def){.log_level = TYD_LOG_WARNING}, &sim, NULL) == TYD_OK);
    for (size_t i = 0; i < (module ? 3 : 2); i++)
        REQUIRE(tyd_runtime_load(tyd_sim_runtime(sim), &modules[i], NULL) == TYD_OK);
    REQUIRE(tyd_runtime_start(tyd_sim_runtime(sim), NULL) == TYD_OK);
    return sim;
}

void town_close(town *self, tyd_sim *sim) {
    tyd_sim_destroy(sim);
    REQUIRE(unlink(self->path) == 0 && unlink(self->bake_path) == 0);
    *strrchr(self->path, '/') = '\0';
    REQUIRE(rmdir(self->path) == 0);
}

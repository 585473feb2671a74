/* Times a reload that migrates every actor of one core, which serves nothing meanwhile. */
#include <string.h>
#include <tickyard/tickyard.h>

#include "common/bench.h"
#include "common/stopwatch.h"

enum { OLD_SIZE = 32, NEW_SIZE = 64 };

static uint64_t migrations;

static tyd_status migrate(tyd_ctx *ctx, void *state, const tyd_migration *old) {
    memcpy(state, old->state.data, old->state.size);
    migrations++;
    return TYD_OK;
}

static tyd_status spawn_all(tyd_ctx *ctx, void *state) {
    for (uint64_t left = bench_number("actors"); left > 0; left--)
        REQUIRE(tyd_spawn(ctx, &(tyd_spawn_def){.type = "idler"}, &(tyd_actor){0}) == TYD_OK);
    return TYD_OK;
}

static tyd_status start(tyd_ctx *ctx, void *state) {
    return TYD_OK;
}

static const tyd_actor_def old_idler = {.name = "idler", .state_size = OLD_SIZE, .on_start = start};
static const tyd_actor_def new_idler = {
    .name = "idler", .state_size = NEW_SIZE, .state_version = 1, .on_migrate = migrate};
static const tyd_module_def old_build =
    TYD_MODULE_DEF(.name = "idlers", .actors = TYD_ACTORS(&old_idler), .on_start = spawn_all);
static const tyd_module_def new_build =
    TYD_MODULE_DEF(.name = "idlers", .actors = TYD_ACTORS(&new_idler));

int main(int argc, char **argv) {
    bench_begin(argc, argv);
    tyd_runtime *runtime;
    tyd_runtime_def def = {.cores = 1, .log_level = TYD_LOG_WARNING};
    REQUIRE(tyd_runtime_create(&def, &runtime, NULL) == TYD_OK);
    REQUIRE(tyd_runtime_load(runtime, &(tyd_load_def){.module = &old_build}, NULL) == TYD_OK);
    REQUIRE(tyd_runtime_start(runtime, NULL) == TYD_OK);
    REQUIRE(tyd_runtime_drain_all(runtime, TYD_FOREVER) == TYD_OK);

    stopwatch watch = {0};
    stopwatch_start(&watch);
    REQUIRE(tyd_runtime_reload(runtime, &(tyd_reload_def){"idlers", .module = &new_build}, 1, NULL,
                               NULL) == TYD_OK);
    stopwatch_stop(&watch, bench_number("actors"));
    REQUIRE(migrations == watch.operations);
    bench_report(stopwatch_mean(&watch));
    tyd_runtime_destroy(runtime);
    return 0;
}

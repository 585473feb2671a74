/* Times a reload that migrates every actor of one core, or finds the core's longest step in it. */
#include <string.h>
#include <tickyard/metrics.h>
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

typedef struct {
    size_t count;
    tyd_bucket buckets[TYD_BUCKETS_MAX];
} step_times;

static void read_steps(tyd_runtime *runtime, step_times *steps) {
    REQUIRE(tyd_runtime_drain_all(runtime, TYD_FOREVER) == TYD_OK);
    REQUIRE(tyd_histogram_read(runtime, 0, "step_time", steps->buckets, &steps->count) == TYD_OK);
}

/* The top of the highest bucket that has grown. */
static tyd_duration longest_between(const step_times *before, const step_times *after) {
    size_t earlier = before->count, later = after->count;
    for (; earlier > 0; earlier--, later--) {
        tyd_bucket was = before->buckets[earlier - 1], is = after->buckets[later - 1];
        if (was.max != is.max || was.count != is.count) break;
    }
    REQUIRE(later > 0);
    return after->buckets[later - 1].max;
}

int main(int argc, char **argv) {
    bench_begin(argc, argv);
    tyd_runtime *runtime;
    tyd_runtime_def def = {.cores = 1, .log_level = TYD_LOG_WARNING};
    REQUIRE(tyd_runtime_create(&def, &runtime, NULL) == TYD_OK);
    REQUIRE(tyd_runtime_load(runtime, &(tyd_load_def){.module = &old_build}, NULL) == TYD_OK);
    REQUIRE(tyd_runtime_start(runtime, NULL) == TYD_OK);
    static step_times before, after;
    read_steps(runtime, &before);

    stopwatch watch = {0};
    stopwatch_start(&watch);
    REQUIRE(tyd_runtime_reload(runtime, &(tyd_reload_def){"idlers", .module = &new_build}, 1, NULL,
                               NULL) == TYD_OK);
    stopwatch_stop(&watch, bench_number("actors"));
    REQUIRE(migrations == watch.operations);
    read_steps(runtime, &after);
    bool wants_step = strcmp(bench_text("measure"), "step") == 0;
    bench_report(wants_step ? (double)longest_between(&before, &after) / 1e3
                            : stopwatch_mean(&watch));
    tyd_runtime_destroy(runtime);
    return 0;
}

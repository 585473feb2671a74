/* A program reads a module's own metrics. */
#include "stage.h"

TestSuite(own_metrics, .fini = close_stage);

enum { VISITS, BALANCE, GOLD };

static tyd_status count(tyd_ctx *ctx, void *state) {
    TYD_TRY(tyd_metric_add(ctx, VISITS, 1 + tyd_core_index(ctx)));
    TYD_TRY(tyd_metric_set(ctx, BALANCE, tyd_core_index(ctx) ? -7 : 2));
    TYD_TRY(tyd_metric_observe(ctx, GOLD, 5));
    return tyd_metric_observe(ctx, GOLD, 5000);
}

static const tyd_module_def bank =
    TYD_MODULE_DEF(.name = "bank", .on_start = count,
                   .metrics =
                       TYD_METRICS({.name = "timers"}, {.name = "balance", .kind = TYD_GAUGE},
                                   {"gold", "", TYD_HISTOGRAM, TYD_BOUNDS(10, 100)}));

static int64_t read_metric(uint32_t core, const char *name) {
    int64_t value;
    OK(tyd_metric_read(stage.runtime, core, name, &value));
    return value;
}

Test(own_metrics, are_read_by_core_or_as_a_sum_and_outlast_a_reload) {
    build_stage((tyd_sim_def){.cores = 2, .log_level = TYD_LOG_ERROR});
    OK(tyd_runtime_load(stage.runtime, &(tyd_load_def){.module = &bank}, NULL));
    int64_t value;
    EXPECT(tyd_metric_read(stage.runtime, 0, "module_timers", &value), TYD_NOT_FOUND);
    OK(tyd_runtime_start(stage.runtime, NULL));

    for (int round = 0; round < 2; round++) {
        EXPECT(read_metric(1, "module_timers"), 2);
        EXPECT(read_metric(TYD_ALL_CORES, "module_timers"), 3);
        EXPECT(read_metric(TYD_ALL_CORES, "timers"), 0);
        EXPECT(read_metric(TYD_ALL_CORES, "module_balance"), -5);
        EXPECT(read_metric(TYD_ALL_CORES, "module_gold"), 4);
        EXPECT(tyd_metric_read(stage.runtime, 0, "balance", &value), TYD_NOT_FOUND);
        EXPECT(tyd_metric_read(stage.runtime, 0, "module_", &value), TYD_NOT_FOUND);
        OK(tyd_runtime_reload(stage.runtime, &(tyd_reload_def){"bank", .module = &bank}, 1, NULL,
                              NULL));
    }
}

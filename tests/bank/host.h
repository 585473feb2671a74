/* The bank in this process, on real threads and loopback. */
#pragma once

#include <tickyard/metrics.h>

#include "common/check.h"

static inline tyd_runtime *host_start(uint32_t cores, const char *folder, tyd_limits limits) {
    tyd_runtime_def def = {cores, .listen = "127.0.0.1:0", .limits = &limits,
                           .log_level = TYD_LOG_WARNING, .data = folder};
    tyd_runtime *runtime;
    CHECK(tyd_runtime_create(&def, &runtime, NULL) == TYD_OK);
    CHECK(tyd_runtime_load(runtime, &(tyd_load_def){.path = "bank"}, NULL) == TYD_OK);
    CHECK(tyd_runtime_start(runtime, NULL) == TYD_OK);
    return runtime;
}

static inline int64_t host_metric(const tyd_runtime *runtime, const char *name) {
    int64_t value;
    CHECK(tyd_metric_read(runtime, TYD_ALL_CORES, name, &value) == TYD_OK);
    return value;
}

static inline void host_stop(tyd_runtime *runtime) {
    CHECK(tyd_runtime_stop(runtime, NULL) == TYD_OK);
    tyd_runtime_destroy(runtime);
}

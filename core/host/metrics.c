/* Reads the cores' figures by name. */
#include <tickyard/metrics.h>

#include "host/runtime.h"

typedef struct {
    tyd_metric_info info;
    size_t offset;
} metric;

#define ROW(name, kind, help) {{#name, help, kind, 0}, offsetof(metrics, name)},
static const metric table[] = {METRIC_TABLE(ROW)};

const tyd_metric_info *tyd_metric_at(size_t index) {
    return index < COUNT_OF(table) ? &table[index].info : NULL;
}

static const metric *find(const char *name) {
    for (size_t i = 0; i < COUNT_OF(table); i++) {
        if (strcmp(table[i].info.name, name) == 0) return &table[i];
    }
    return NULL;
}

tyd_status tyd_metric_read(const tyd_runtime *runtime, uint32_t core, const char *name,
                           uint64_t *value) {
    if (!runtime || !name || !value) return TYD_INVALID;
    *value = 0;
    const struct commons *commons = &runtime->commons;
    if (core != TYD_ALL_CORES && core >= commons->core_count) return TYD_INVALID;
    const metric *found = find(name);
    if (!found) return TYD_NOT_FOUND;

    for (uint32_t i = 0; i < commons->core_count; i++) {
        if (core != TYD_ALL_CORES && core != i) continue;
        const char *figures = (const char *)&commons->shards[i]->metrics;
        uint64_t own = counter_get((const counter *)(const void *)(figures + found->offset));
        *value = found->info.kind == TYD_PEAK ? MAX(*value, own) : *value + own;
    }
    return TYD_OK;
}

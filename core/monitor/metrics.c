/* Reads the cores' figures by name. */
#include <tickyard/metrics.h>

#include "catalog/module_metrics.h"
#include "runtime/runtime.h"

typedef struct {
    tyd_metric_info info;
    size_t offset;
} metric;

#define ROW(name, kind, help) {{#name, help, kind}, offsetof(metrics, name)},
static const metric table[] = {METRIC_TABLE(ROW)};

const tyd_metric_info *tyd_metric_at(size_t index) {
    return index < COUNT_OF(table) ? &table[index].info : NULL;
}

static bool has_started(const tyd_runtime *runtime) {
    return atomic_load(&runtime->phase) > PHASE_CREATED;
}

static const metric *find(const char *name) {
    for (size_t i = 0; i < COUNT_OF(table); i++) {
        if (strcmp(table[i].info.name, name) == 0) return &table[i];
    }
    return NULL;
}

/* False if no module has it. */
static bool find_own(const tyd_runtime *runtime, const char *name, struct module_metric *own) {
    static const char prefix[] = "module_";
    if (!has_started(runtime) || strncmp(name, prefix, strlen(prefix)) != 0) return false;
    struct catalog *latest = loaded_code_borrow(&runtime->cores->runtime->loaded_code);
    const struct module_metric *found = module_metrics_find(latest, name + strlen(prefix));
    if (found) *own = *found;
    hold_release(&latest->holds);
    return found != NULL;
}

static uint64_t read_own(const struct shard *shard, const struct module_metric *own) {
    if (!shard->metric_cells) return 0; /* the start has failed */
    const counter *cells = &shard->metric_cells[own->first_cell];
    if (own->def.kind != TYD_HISTOGRAM) return counter_get(cells);
    uint64_t values = 0;
    for (size_t i = 0; i <= own->def.bounds.count; i++) values += counter_get(&cells[1 + i]);
    return values;
}

tyd_status tyd_metric_read(const tyd_runtime *runtime, uint32_t core, const char *name,
                           int64_t *value) {
    if (!runtime || !name || !value) return TYD_INVALID;
    *value = 0;
    const struct runtime_shared *shared = &runtime->shared;
    if (core != TYD_ALL_CORES && core >= shared->core_count) return TYD_INVALID;
    const metric *found = find(name);
    struct module_metric own = {0};
    if (!found && !find_own(runtime, name, &own)) return TYD_NOT_FOUND;

    uint64_t total = 0;
    for (uint32_t i = 0; i < shared->core_count; i++) {
        if (core != TYD_ALL_CORES && core != i) continue;
        const char *figures = (const char *)&shared->shards[i]->metrics;
        uint64_t part = found
                            ? counter_get((const counter *)(const void *)(figures + found->offset))
                            : read_own(shared->shards[i], &own);
        total = found && found->info.kind == TYD_PEAK ? MAX(total, part) : total + part;
    }
    *value = (int64_t)total;
    return TYD_OK;
}

/* NULL unless the runtime has started, and has such a core. */
static const struct shard *started_shard(const tyd_runtime *runtime, uint32_t core) {
    bool is_there = runtime && core < runtime->shared.core_count && has_started(runtime);
    return is_there ? runtime->shared.shards[core] : NULL;
}

tyd_status tyd_label_read(const tyd_runtime *runtime, uint32_t core, size_t index,
                          tyd_label_figures *figures) {
    const struct shard *shard = started_shard(runtime, core);
    if (!shard || !figures) return TYD_INVALID;
    if (index >= atomic_load(&shard->timers->labels.count)) return TYD_NOT_FOUND;
    const struct label *label = &shard->timers->labels.items[index];
    *figures = (tyd_label_figures){label->module->name, label->text, counter_get(&label->live),
                                   counter_get(&label->started), counter_get(&label->fired)};
    return TYD_OK;
}

static tyd_status read_stuck(const tyd_runtime *runtime, uint32_t core, tyd_stuck *stuck) {
    const struct shard *shard = started_shard(runtime, core);
    if (!shard || !stuck) return TYD_INVALID;
    const struct watchdog_state *watchdog_state = &runtime->watchdog.cores[core];
    uint64_t duration = counter_get(&watchdog_state->stuck_for);
    activity_entry last = activity_recall(&shard->activity, 0);
    if (!duration || !last.handler || !atomic_load(&shard->activity.is_running) ||
        counter_get(&shard->activity.count) != counter_get(&watchdog_state->activity))
        return TYD_NOT_FOUND;
    const struct handler *handler = last.handler;
    *stuck = (tyd_stuck){.module = handler->module->name,
                         .actor_type = handler->type ? handler->type->def.name : "",
                         .hook = handler->hook ? handler->hook : "",
                         .actor = {last.actor},
                         .opcode = handler->opcode,
                         .duration = (tyd_duration)duration};
    return TYD_OK;
}

tyd_status tyd_stuck_read(const tyd_runtime *runtime, uint32_t core, tyd_stuck *stuck) {
    if (core != TYD_ALL_CORES || !runtime) return read_stuck(runtime, core, stuck);
    tyd_status status = TYD_NOT_FOUND;
    for (uint32_t i = 0; i < runtime->shared.core_count && status == TYD_NOT_FOUND; i++)
        status = read_stuck(runtime, i, stuck);
    return status;
}

_Static_assert(HISTOGRAM_BUCKETS <= TYD_BUCKETS_MAX, "callers make room for this many");

tyd_status tyd_histogram_read(const tyd_runtime *runtime, uint32_t core, const char *name,
                              tyd_bucket buckets[TYD_BUCKETS_MAX], size_t *count) {
    const struct shard *shard = started_shard(runtime, core);
    if (!shard || !name || !buckets || !count) return TYD_INVALID;
    *count = 0;
    bool is_lateness = strcmp(name, "timer_lateness") == 0;
    if (!is_lateness && strcmp(name, "step_time") != 0) return TYD_NOT_FOUND;
    const histogram *read = is_lateness ? &shard->timers->lateness : &shard->profile->step_time;
    for (unsigned i = 0; i < HISTOGRAM_BUCKETS; i++) {
        uint64_t values = counter_get(&read->buckets[i]);
        if (values)
            buckets[(*count)++] = (tyd_bucket){(tyd_duration)histogram_bucket_max(i), values};
    }
    return TYD_OK;
}

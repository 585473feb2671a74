/* Reads the counters of the server, its cores and its game code. */
#include <stdio.h>

#include "monitor/rows.h"
#include "wheel/levels.h"

server_row tyd_monitor_server(tyd_runtime *runtime) {
    return (server_row){atomic_load(&runtime->phase) == PHASE_RUNNING,
                        atomic_load(&runtime->shared.log.level),
                        runtime->shared.limits.slow_step,
                        store_fault(&runtime->store),
                        runtime->shared.limits.lease,
                        runtime->shared.limits.lua_bytes};
}

core_row tyd_monitor_core(const tyd_runtime *runtime, uint32_t index) {
    const struct core *core = &runtime->cores[index];
    const struct actor_type *crowded = atomic_load(&core->shard.last_crowded_type);
    core_row row = {0, counter_get(&core->shard.last_crowded),
                    .crowded_type = crowded ? crowded->def.name : NULL};
    clockid_t clock = atomic_load(&core->cpu_clock);
    struct timespec time;
    if (clock && clock_gettime(clock, &time) == 0)
        row.cpu_time = TYD_SEC(time.tv_sec) + time.tv_nsec;
    for (unsigned level = 0; level < LEVELS; level++) {
        row.levels[level].slot = level_slot_time(&core->timers.all.wheel, level);
        row.levels[level].timers = level_timer_count(&core->timers.all.wheel, level);
    }
    return row;
}

static void add_work(work_done *sum, const tyd_runtime *runtime, size_t handler) {
    for (const struct core *core = runtime->cores;
         core < runtime->cores + runtime->shared.core_count; core++) {
        sum->calls += counter_get(&core->shard.handlers[handler].calls);
        sum->errors += counter_get(&core->profile.handlers[handler].errors);
        sum->time += counter_get(&core->profile.handlers[handler].time);
    }
}

typedef struct {
    handler_row row;
    size_t index;
} numbered_handler;

static int most_time_first(const void *left, const void *right) {
    const numbered_handler *a = left, *b = right;
    if (a->row.work.time != b->row.work.time) return a->row.work.time > b->row.work.time ? -1 : 1;
    return a->index < b->index ? -1 : 1;
}

tyd_status tyd_monitor_handlers(tyd_runtime *runtime, bool busiest_first, row_sink handlers) {
    struct catalog *catalog = loaded_code_borrow(&runtime->loaded_code);
    numbered_handler *all = calloc(catalog->handler_count, sizeof *all);
    size_t count = 0;
    for (size_t i = NO_HANDLER + 1; all && i < catalog->handler_count; i++) {
        const struct handler *each = &catalog->handlers[i];
        if (each->is_retired) continue;
        all[count] =
            (numbered_handler){{code_name_of(each), each->from_client, .awaits = each->awaits}, i};
        add_work(&all[count].row.work, runtime, i);
        count +=
            each->fn || all[count].row.work.calls > 0; /* every type has entries for all hooks */
    }
    hold_release(&catalog->holds);
    if (!all) return TYD_NO_MEMORY;
    if (busiest_first) qsort(all, count, sizeof *all, most_time_first);
    for (size_t i = 0; i < count; i++) handlers.take(handlers.context, &all[i].row);
    free(all);
    return TYD_OK;
}

static tyd_status give_module(tyd_runtime *runtime, const struct catalog *catalog, size_t index,
                              row_sink module) {
    const struct module *own = catalog->modules[index];
    module_row row = {.actor_types = calloc(catalog->type_count, sizeof(char *))};
    if (!row.actor_types) return TYD_NO_MEMORY;
    for (size_t i = NO_TYPE + 1, count = 0; i < catalog->type_count; i++) {
        const struct actor_type *type = catalog->types[i];
        if (type->module == own && !type_is_retired(type)) row.actor_types[count++] = type->name;
    }
    row.def = catalog_def_of(catalog, own);
    for (size_t i = NO_HANDLER + 1; i < catalog->handler_count; i++) {
        if (catalog->handlers[i].module == own) add_work(&row.work, runtime, i);
    }
    module.take(module.context, &row);
    free(row.actor_types);
    return TYD_OK;
}

tyd_status tyd_monitor_module(tyd_runtime *runtime, size_t index, row_sink module) {
    struct catalog *latest = loaded_code_borrow(&runtime->loaded_code);
    tyd_status status =
        index < latest->module_count ? give_module(runtime, latest, index, module) : TYD_NOT_FOUND;
    hold_release(&latest->holds);
    return status;
}

void tyd_monitor_method_name(tyd_runtime *runtime, uint16_t opcode, char name[SEARCH_SIZE]) {
    struct catalog *latest = loaded_code_borrow(&runtime->loaded_code);
    const tyd_method *method = NULL;
    for (size_t i = 0; i < latest->module_count && !method; i++)
        method = module_find_method(&latest->builds[i]->def, opcode);
    snprintf(name, SEARCH_SIZE, "%s", method ? method->name : "");
    hold_release(&latest->holds);
}

static int64_t total_of_cell(const tyd_runtime *runtime, size_t cell) {
    uint64_t sum = 0;
    for (uint32_t core = 0; core < runtime->shared.core_count; core++)
        sum += counter_get(&runtime->cores[core].shard.metric_cells[cell]);
    return (int64_t)sum;
}

tyd_status tyd_monitor_module_metrics(tyd_runtime *runtime, size_t index, row_sink rows) {
    struct catalog *latest = loaded_code_borrow(&runtime->loaded_code);
    const struct build *build = index < latest->module_count ? latest->builds[index] : NULL;
    for (size_t m = 0; build && m < build->def.metrics.count; m++) {
        const struct module_metric *own = &build->metrics[m];
        metric_row row = {&own->def, .value = total_of_cell(runtime, own->first_cell)};
        for (size_t i = 0; own->def.kind == TYD_HISTOGRAM && i <= own->def.bounds.count; i++)
            row.buckets[i] = total_of_cell(runtime, own->first_cell + 1 + i);
        rows.take(rows.context, &row);
    }
    hold_release(&latest->holds);
    return build ? TYD_OK : TYD_NOT_FOUND;
}

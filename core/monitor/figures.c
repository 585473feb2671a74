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

tyd_status tyd_monitor_module(tyd_runtime *runtime, size_t index, row_sink module) {
    const struct catalog *first = &runtime->shared.first_catalog;
    if (index >= first->module_count) return TYD_NOT_FOUND;
    const struct module *own = first->modules[index];
    module_row row = {.actor_types = calloc(first->type_count, sizeof(char *))};
    if (!row.actor_types) return TYD_NO_MEMORY;
    for (size_t i = NO_TYPE + 1, count = 0; i < first->type_count; i++) {
        if (first->types[i]->module == own) row.actor_types[count++] = first->types[i]->def.name;
    }
    struct catalog *latest = loaded_code_borrow(&runtime->loaded_code);
    row.def = catalog_def_of(latest, own);
    for (size_t i = own->hooks; i < latest->handler_count; i++) {
        if (latest->handlers[i].module == own) add_work(&row.work, runtime, i);
    }
    module.take(module.context, &row);
    hold_release(&latest->holds);
    free(row.actor_types);
    return TYD_OK;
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

tyd_status tyd_monitor_module_metrics(const tyd_runtime *runtime, size_t index, row_sink rows) {
    if (index >= runtime->shared.first_catalog.module_count) return TYD_NOT_FOUND;
    const struct module *module = runtime->shared.first_catalog.modules[index];
    for (size_t m = 0; m < module->metric_count; m++) {
        const struct module_metric *own = &module->metrics[m];
        metric_row row = {&own->def, .value = total_of_cell(runtime, own->first_cell)};
        for (size_t i = 0; own->def.kind == TYD_HISTOGRAM && i <= own->def.bounds.count; i++)
            row.buckets[i] = total_of_cell(runtime, own->first_cell + 1 + i);
        rows.take(rows.context, &row);
    }
    return TYD_OK;
}

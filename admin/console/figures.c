/* Writes a core's figures as JSON. */
#include "figures.h"

#include <stdlib.h>
#include <string.h>

#include "common/check.h"

bool figures_add_metric(cJSON *object, const tyd_runtime *runtime, uint32_t core,
                        const char *name) {
    uint64_t value;
    return tyd_metric_read(runtime, core, name, &value) == TYD_OK &&
           json_add_integer(object, name, value);
}

bool figures_add_stuck(cJSON *object, const tyd_runtime *runtime, uint32_t core) {
    tyd_stuck stuck;
    if (tyd_stuck_read(runtime, core, &stuck) != TYD_OK)
        return cJSON_AddNullToObject(object, "stuck");
    cJSON *item = cJSON_AddObjectToObject(object, "stuck");
    return cJSON_AddStringToObject(item, "module", stuck.module) &&
           json_add_optional_string(item, "actor_type", stuck.actor_type) &&
           json_add_id(item, "actor", stuck.actor.bits) &&
           json_add_optional_string(item, "hook", stuck.hook) &&
           (stuck.hook[0] ? cJSON_AddNullToObject(item, "opcode") != NULL
                          : json_add_integer(item, "opcode", stuck.opcode)) &&
           json_add_integer(item, "duration_ms", (uint64_t)(stuck.duration / TYD_MS(1)));
}

static bool add_levels(cJSON *object, const tyd_runtime *runtime, uint32_t core) {
    cJSON *array = cJSON_AddArrayToObject(object, "levels");
    tyd_level_figures level;
    for (size_t i = 0; tyd_level_read(runtime, core, i, &level) == TYD_OK; i++) {
        cJSON *item = json_append_object(array);
        if (!json_add_integer(item, "slot_ns", (uint64_t)level.slot) ||
            !json_add_integer(item, "timers", level.timers)) {
            return false;
        }
    }
    return array;
}

static int most_timers_first(const void *left, const void *right) {
    const tyd_label_figures *first = left, *second = right;
    if (first->timers != second->timers) return first->timers > second->timers ? -1 : 1;
    int by_module = strcmp(first->module, second->module);
    return by_module ? by_module : strcmp(first->label, second->label);
}

static bool append_label(cJSON *array, const tyd_label_figures *label) {
    cJSON *item = json_append_object(array);
    return cJSON_AddStringToObject(item, "module", label->module) &&
           json_add_optional_string(item, "label", label->label) &&
           json_add_integer(item, "timers", label->timers) &&
           json_add_integer(item, "started", label->started) &&
           json_add_integer(item, "fired", label->fired);
}

static bool add_labels(cJSON *object, const tyd_runtime *runtime, uint32_t core, uint64_t limit) {
    size_t count = 0;
    while (tyd_label_read(runtime, core, count, &(tyd_label_figures){0}) == TYD_OK) count++;
    tyd_label_figures *labels = calloc(count + 1, sizeof *labels);
    if (!labels) return false;
    for (size_t i = 0; i < count; i++) tyd_label_read(runtime, core, i, &labels[i]);
    qsort(labels, count, sizeof *labels, most_timers_first);

    cJSON *array = cJSON_AddArrayToObject(object, "labels");
    bool is_whole = array && json_add_integer(object, "label_total", count);
    for (size_t i = 0; is_whole && i < MIN(count, limit); i++) {
        is_whole = append_label(array, &labels[i]);
    }
    free(labels);
    return is_whole;
}

static bool add_histogram(cJSON *object, const tyd_runtime *runtime, uint32_t core,
                          const char *name) {
    tyd_bucket buckets[TYD_BUCKETS_MAX];
    size_t count;
    if (tyd_histogram_read(runtime, core, name, buckets, &count) != TYD_OK) return false;
    cJSON *array = cJSON_AddArrayToObject(object, name);
    for (size_t i = 0; i < count; i++) {
        cJSON *item = json_append_object(array);
        if (!json_add_integer(item, "max_ns", (uint64_t)buckets[i].max) ||
            !json_add_integer(item, "count", buckets[i].count)) {
            return false;
        }
    }
    return array;
}

bool figures_add_timers(cJSON *object, const tyd_runtime *runtime, uint32_t core, uint64_t limit) {
    static const char *const names[] = {"timers", "timers_started", "timers_fired",
                                        "timers_cancelled", "timers_missed"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (!figures_add_metric(object, runtime, core, names[i])) return false;
    }
    return add_levels(object, runtime, core) && add_labels(object, runtime, core, limit) &&
           add_histogram(object, runtime, core, "timer_lateness");
}

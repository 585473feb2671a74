/* Each core's timers by level and label, their lateness, and those that are next. */
#include "api/api.h"
#include "api/referrals.h"
#include "api/rows.h"

enum { DEFAULT_LABELS = 100 };

static void put_levels(json array, const tyd_runtime *runtime, uint32_t core) {
    core_row row = tyd_monitor_core(runtime, core);
    for (unsigned level = 0; level < LEVELS; level++) {
        json item = json_object(array, NULL);
        json_signed(item, "slot_ns", row.levels[level].slot);
        json_integer(item, "timers", row.levels[level].timers);
    }
}

static int most_timers_first(const void *left, const void *right) {
    const tyd_label_figures *first = left, *second = right;
    if (first->timers != second->timers) return first->timers > second->timers ? -1 : 1;
    int by_module = strcmp(first->module, second->module);
    return by_module ? by_module : strcmp(first->label, second->label);
}

static void put_labels(json object, const tyd_runtime *runtime, uint32_t core, size_t limit) {
    size_t count = 0;
    while (tyd_label_read(runtime, core, count, &(tyd_label_figures){0}) == TYD_OK) count++;
    tyd_label_figures *labels = calloc(count + 1, sizeof *labels);
    *object.has_failed |= !labels;
    if (!labels) return;
    size_t known = count;
    count = 0;
    for (size_t i = 0; i < known; i++) {
        tyd_label_read(runtime, core, i, &labels[count]);
        count += labels[count].started > 0;
    }
    qsort(labels, count, sizeof *labels, most_timers_first);

    json_integer(object, "label_total", count);
    json array = json_array(object, "labels");
    for (const tyd_label_figures *each = labels; each < labels + MIN(count, limit); each++) {
        json item = json_object(array, NULL);
        json_string(item, "module", each->module);
        json_optional(item, "label", each->label);
        json_integer(item, "timers", each->timers);
        json_integer(item, "started", each->started);
        json_integer(item, "fired", each->fired);
    }
    free(labels);
}

static void put_lateness(json array, const tyd_runtime *runtime, uint32_t core) {
    tyd_bucket buckets[TYD_BUCKETS_MAX];
    size_t count = 0;
    tyd_histogram_read(runtime, core, "timer_lateness", buckets, &count);
    for (size_t i = 0; i < count; i++) {
        json item = json_object(array, NULL);
        json_signed(item, "max_ns", buckets[i].max);
        json_integer(item, "count", buckets[i].count);
    }
}

void api_timers(exchange *self) {
    static const char *const names[] = {"timers", "timers_started", "timers_fired",
                                        "timers_cancelled", "timers_missed"};
    if (refer_by_parameter(self)) return;
    const tyd_runtime *runtime = self->runtime;
    size_t limit = ask_limit(self, DEFAULT_LABELS, SIZE_MAX);
    put_run(self);
    json_integer(self->body, "total", tyd_runtime_core_count(self->runtime));
    json cores = json_array(self->body, "cores");
    for (uint32_t core = 0; core < tyd_runtime_core_count(self->runtime); core++) {
        json item = json_object(cores, NULL);
        json_integer(item, "index", core);
        for (size_t i = 0; i < COUNT_OF(names); i++) put_metric(item, runtime, core, names[i]);
        put_levels(json_array(item, "levels"), runtime, core);
        put_labels(item, runtime, core, limit);
        put_lateness(json_array(item, "timer_lateness"), runtime, core);
    }
}

typedef struct {
    const tyd_runtime *runtime;
    json array;
} wheel_list;

static void write_wheel(void *context, const void *written) {
    static const char *const horizons[HORIZONS - 1] = {"second", "minute", "hour", "day"};
    wheel_list *list = context;
    const wheel_row *row = written;
    core_row core = tyd_monitor_core(list->runtime, row->core);
    json object = next_item(&list->array);
    json_integer(object, "index", row->core);
    json levels = json_array(object, "levels");
    for (unsigned i = 0; i < LEVELS; i++) {
        json item = json_object(levels, NULL);
        json_signed(item, "slot_ns", core.levels[i].slot);
        json slots = json_array(item, "slots");
        uint32_t any = 0;
        for (size_t slot = 0; slot < LEVEL_SLOTS; slot++) any |= row->slots[i][slot];
        for (size_t slot = 0; any && slot < LEVEL_SLOTS; slot++)
            json_integer(slots, NULL, row->slots[i][slot]);
    }
    json due = json_object(object, "due");
    uint64_t so_far = 0;
    for (size_t i = 0; i < COUNT_OF(horizons); i++)
        json_integer(due, horizons[i], so_far += row->due[i]);
    json_integer(due, "later", row->due[HORIZONS - 1]);
    json_integer(due, "paused", row->paused);
}

void api_upcoming(exchange *self) {
    if (refer_by_parameter(self)) return;
    named_rows timers = {self, json_array(self->body, "timers")};
    wheel_list wheels = {self->runtime, json_array(self->body, "cores")};
    row_list list = ask_list(self, (row_sink){write_timer, &timers});
    char search[SEARCH_SIZE];
    ask_text(self, "q", search);
    list.core = ask_core(self);
    if (!self->is_refused)
        put_list(
            self, &list,
            tyd_monitor_timers(self->runtime, search, &list, (row_sink){write_wheel, &wheels}));
}

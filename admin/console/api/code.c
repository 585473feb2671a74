/* Handlers and modules: their calls, errors and time, and modules' own metrics. */
#include "api/api.h"
#include "totals.h"

enum { DEFAULT_OPCODES = 1000, OPCODES_MAX = 10000 };

static void put_total(json object, const handler_total *total) {
    json_integer(object, "calls", total->calls);
    json_integer(object, "errors", total->errors);
    json_integer(object, "time_ns", total->time);
}

static int most_time_first(const void *left, const void *right) {
    const handler_total *a = left, *b = right;
    if (a->time != b->time) return a->time > b->time ? -1 : 1;
    return a->handler < b->handler ? -1 : 1;
}

void api_opcodes(exchange *self) {
    size_t limit = ask_limit(self, DEFAULT_OPCODES, OPCODES_MAX), count = 0;
    handler_total *totals = calloc(self->catalog->handler_count, sizeof *totals);
    self->lacks_memory |= !totals;
    if (!totals) return;
    for (size_t i = NO_HANDLER + 1; i < self->catalog->handler_count; i++) {
        totals[count] = total_of_handler(self->shared, self->catalog, i);
        count += is_worth_listing(&totals[count]);
    }
    qsort(totals, count, sizeof *totals, most_time_first);
    put_run(self);
    json_integer(self->body, "total", count);
    json array = json_array(self->body, "opcodes");
    for (const handler_total *each = totals; each < totals + MIN(count, limit); each++) {
        json item = json_object(array, NULL);
        put_code(item, each->handler);
        json_boolean(item, "from_client", each->handler->from_client);
        json_boolean(item, "awaits", each->handler->awaits);
        put_total(item, each);
    }
    free(totals);
}

static void put_module_metric(json object, const struct runtime_shared *shared,
                              const struct module_metric *metric) {
    const tyd_metric_def *def = &metric->def;
    json_string(object, "name", def->name);
    json_string(object, "help", def->help);
    json_string(object, "kind", metric_kind_name(def->kind));
    json_signed(object, "value", total_of_cell(shared, metric->first_cell));
    json buckets = json_array(object, "buckets");
    for (size_t i = 0; def->kind == TYD_HISTOGRAM && i <= def->bounds.count; i++) {
        json item = json_object(buckets, NULL);
        if (i < def->bounds.count) {
            json_signed(item, "max", def->bounds.items[i]);
        } else {
            json_null(item, "max");
        }
        json_signed(item, "count", total_of_cell(shared, metric->first_cell + 1 + i));
    }
}

static void put_build(json object, tyd_runtime *runtime, const struct module *module) {
    tyd_module_info info = {0};
    tyd_module_read(runtime, module->index, &info);
    json_optional(object, "path", info.path);
    json_optional(object, "build", info.build);
    json_signed(object, "loaded_unix_ms", info.loaded_at / TYD_MS(1));
    json_integer(object, "reloads", info.reloads);
    json_integer(object, "older_builds", info.older_builds);
}

static void put_module(json object, const exchange *self, const struct module *module) {
    const struct runtime_shared *shared = self->shared;
    const struct catalog *catalog = self->catalog;
    const tyd_module_def *def = catalog_def_of(catalog, module);
    json_string(object, "name", module->name);
    json_optional(object, "version", def->version);
    put_build(object, self->console->runtime, module);
    json ranges = json_array(object, "opcodes");
    for (size_t i = 0; i < def->opcodes.count; i++) {
        tyd_opcode_range range = def->opcodes.items[i];
        json item = json_object(ranges, NULL);
        json_integer(item, "first", range.first);
        json_integer(item, "last", range.last);
    }
    json types = json_array(object, "actor_types");
    for (size_t i = NO_TYPE + 1; i < catalog->type_count; i++) {
        if (catalog->types[i]->module == module)
            json_string(types, NULL, catalog->types[i]->def.name);
    }
    handler_total sum = {0};
    for (size_t i = module->hooks; i < catalog->handler_count; i++) {
        if (catalog->handlers[i].module != module) continue;
        handler_total each = total_of_handler(shared, catalog, i);
        sum = (handler_total){NULL, sum.calls + each.calls, sum.errors + each.errors,
                              sum.time + each.time};
    }
    put_total(object, &sum);
    json own = json_array(object, "metrics");
    for (size_t i = 0; i < module->metric_count; i++)
        put_module_metric(json_object(own, NULL), shared, &module->metrics[i]);
}

void api_modules(exchange *self) {
    const struct catalog *catalog = self->catalog;
    size_t limit = ask_limit(self, SIZE_MAX, catalog->module_count);
    put_run(self);
    json_integer(self->body, "total", catalog->module_count);
    json array = json_array(self->body, "modules");
    for (size_t i = 0; i < limit; i++)
        put_module(json_object(array, NULL), self, catalog->modules[i]);
}

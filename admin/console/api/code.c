/* Handlers and modules: their calls, errors and time, modules' own metrics, and the last reloads.
 */
#include "api/api.h"
#include "api/rows.h"

enum { DEFAULT_OPCODES = 1000, OPCODES_MAX = 10000 };

static void put_work(json object, const work_done *total) {
    json_integer(object, "calls", total->calls);
    json_integer(object, "errors", total->errors);
    json_integer(object, "time_ns", total->time);
}

typedef struct {
    exchange *exchange;
    json array;
    size_t limit;
    size_t total;
} opcode_list;

static void write_handler(void *context, const void *written) {
    opcode_list *list = context;
    const handler_row *row = written;
    if (list->total++ >= list->limit) return;
    json item = next_item(&list->array);
    put_code(list->exchange, item, &row->code);
    json_boolean(item, "from_client", row->from_client);
    json_boolean(item, "awaits", row->awaits);
    put_work(item, &row->work);
}

void api_opcodes(exchange *self) {
    opcode_list list = {self, json_array(self->body, "opcodes"),
                        .limit = ask_limit(self, DEFAULT_OPCODES, OPCODES_MAX)};
    self->lacks_memory |=
        tyd_monitor_handlers(self->runtime, true, (row_sink){write_handler, &list}) != TYD_OK;
    put_run(self);
    json_integer(self->body, "total", list.total);
}

static void write_metric(void *array, const void *written) {
    const metric_row *row = written;
    const tyd_metric_def *def = row->def;
    json object = next_item(array);
    json_string(object, "name", def->name);
    json_string(object, "help", def->help);
    json_string(object, "kind", metric_kind_name(def->kind));
    json_signed(object, "value", row->value);
    json buckets = json_array(object, "buckets");
    for (size_t i = 0; def->kind == TYD_HISTOGRAM && i <= def->bounds.count; i++) {
        json item = json_object(buckets, NULL);
        if (i < def->bounds.count) {
            json_signed(item, "max", def->bounds.items[i]);
        } else {
            json_null(item, "max");
        }
        json_signed(item, "count", row->buckets[i]);
    }
}

static void write_module(void *context, const void *written) {
    const module_row *row = written;
    json object = *(json *)context;
    json_optional(object, "version", row->def->version);
    json ranges = json_array(object, "opcodes");
    for (size_t i = 0; i < row->def->opcodes.count; i++) {
        json item = json_object(ranges, NULL);
        json_integer(item, "first", row->def->opcodes.items[i].first);
        json_integer(item, "last", row->def->opcodes.items[i].last);
    }
    json types = json_array(object, "actor_types");
    for (const char **each = row->actor_types; *each; each++) json_string(types, NULL, *each);
    put_work(object, &row->work);
}

static void put_module(exchange *self, json object, size_t index, const tyd_module_info *info) {
    json_string(object, "name", info->name);
    json_optional(object, "path", info->path);
    json_optional(object, "build", info->build);
    json_optional(object, "previous_build", info->has_previous ? info->previous_build : NULL);
    json_signed(object, "loaded_unix_ms", info->loaded_at / TYD_MS(1));
    json_integer(object, "reloads", info->reloads);
    json_integer(object, "older_builds", info->older_builds);
    self->lacks_memory |=
        tyd_monitor_module(self->runtime, index, (row_sink){write_module, &object}) != TYD_OK;
    json own = json_array(object, "metrics");
    tyd_monitor_module_metrics(self->runtime, index, (row_sink){write_metric, &own});
}

static void write_reload(void *array, const void *written) {
    static const char *const kinds[] = {[RELOAD_OF_MODULE] = "module",
                                        [RELOAD_OF_STRANGER] = "load",
                                        [RELOAD_OF_DATA] = "data",
                                        [RELOAD_OF_CERTIFICATE] = "certificate"};
    static const char *const outcomes[] = {
        [RELOAD_DONE] = "done", [RELOAD_DONE_IN_PART] = "partial", [RELOAD_FAILED] = "failed"};
    const reload_note *note = written;
    json item = next_item(array);
    json_string(item, "kind", kinds[note->kind]);
    json_string(item, "name", note->name);
    json_signed(item, "unix_ms", note->at / TYD_MS(1));
    json_string(item, "outcome", outcomes[note->outcome]);
    json_optional(item, "fault", note->fault);
}

void api_modules(exchange *self) {
    size_t limit = ask_limit(self, SIZE_MAX, SIZE_MAX), count = 0;
    put_run(self);
    json array = json_array(self->body, "modules");
    for (tyd_module_info info; tyd_module_read(self->runtime, count, &info) == TYD_OK; count++) {
        if (count < limit) put_module(self, json_object(array, NULL), count, &info);
    }
    json_integer(self->body, "total", count);
    json reloads = json_array(self->body, "last_reloads");
    tyd_monitor_reloads(self->runtime, (row_sink){write_reload, &reloads});
}

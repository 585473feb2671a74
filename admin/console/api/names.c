/* The names and links of many actors and clients at once, for a page that shows their ids. */
#include "api/api.h"
#include "api/referrals.h"
#include "api/rows.h"

static void ask_ids(exchange *self, const char *name, named_ids *ids) {
    char text[NAMED_MAX * sizeof "18446744073709551615"];
    bool is_valid = http_query_text(self->request, name, text, sizeof text);
    for (char *rest = is_valid && text[0] ? text : NULL; rest && is_valid;) {
        uint64_t id = id_from_text(strsep(&rest, ","));
        is_valid = id && ids->count < NAMED_MAX;
        if (is_valid) ids->ids[ids->count++] = id;
    }
    if (!is_valid) refuse_parameter(self, name, "up to 200 ids, with commas between them");
}

static void write_name(void *array, const void *written) {
    const name_row *row = written;
    json item = next_item(array);
    json_id(item, "id", row->head.id);
    json_optional(item, "display_name", row->description.name);
    if (!row->type) return;
    json_optional(item, "name", row->name);
    json_string(item, "type", row->type);
    json_string(item, "module", row->module);
    put_links(item, &row->description);
}

static void put_names(exchange *self, const char *name, const named_ids *wanted) {
    json array = json_array(self->body, name);
    row_list list = {TYD_ALL_CORES, wanted->count, .rows = {write_name, &array}};
    if (wanted->count > 0)
        self->lacks_memory |= tyd_monitor_names(self->runtime, wanted, &list) != TYD_OK;
}

void api_names(exchange *self) {
    named_ids actors = {0}, clients = {.are_clients = true};
    ask_ids(self, "actors", &actors);
    ask_ids(self, "clients", &clients);
    if (refer_by_parameter(self)) return;
    put_run(self);
    put_names(self, "actors", &actors);
    put_names(self, "clients", &clients);
    json elsewhere = json_array(self->body, "elsewhere");
    uint32_t own = tyd_monitor_node(self->runtime);
    for (size_t i = 0; own && i < actors.count; i++) {
        if (tyd_monitor_locate(self->runtime, &(actor_place){.id = actors.ids[i]}) != own)
            json_id(elsewhere, NULL, actors.ids[i]);
    }
}

/* Writes rows and lists. */
#include "api/rows.h"

enum { LIST_DEFAULT = 100, LIST_MAX = 1000 };

void put_opcode(exchange *self, json object, int32_t opcode) {
    char name[SEARCH_SIZE] = "";
    if (opcode >= 0) tyd_monitor_method_name(self->runtime, (uint16_t)opcode, name);
    json_optional_integer(object, "opcode", opcode);
    json_optional(object, "method", name);
}

void put_place(exchange *self, json object, uint64_t id) {
    json_integer(object, "core", id_core(id));
    put_node(self, object, id_node(id));
}

void write_timer(void *rows, const void *written) {
    named_rows *list = rows;
    const timer_row *row = written;
    json item = next_item(&list->array);
    json_id(item, "id", row->head.id);
    put_place(list->exchange, item, row->actor);
    json_id(item, "actor", row->actor);
    json_string(item, "actor_type", row->actor_type);
    json_string(item, "module", row->module);
    json_optional(item, "label", row->label);
    put_opcode(list->exchange, item, row->opcode);
    json_string(item, "state", row->state);
    json_optional_integer(item, "due_in_ns", (int64_t)row->head.rank);
    json_optional_integer(item, "every_ns", row->period ? row->period : -1);
    json_integer(item, "durable_count", row->durable_count);
    json_optional(item, "next_durable", row->next_durable);
}

void put_links(json object, const tyd_description *description) {
    json_id(object, "client", description->client);
    json links = json_array(object, "links");
    for (size_t i = 0; i < description->link_count; i++) {
        json item = json_object(links, NULL);
        json_string(item, "name", description->links[i].name);
        json_id(item, "actor", description->links[i].actor);
    }
}

void put_code(exchange *self, json object, const code_name *code) {
    json_string(object, "module", code->module);
    json_optional(object, "actor_type", code->actor_type);
    put_opcode(self, object, code->hook ? -1 : code->opcode);
    json_optional(object, "hook", code->hook);
}

row_list ask_list(exchange *self, row_sink rows) {
    return (row_list){TYD_ALL_CORES, ask_limit(self, LIST_DEFAULT, LIST_MAX), .rows = rows};
}

void put_list(exchange *self, const row_list *list, tyd_status status) {
    self->lacks_memory |= status != TYD_OK;
    put_run(self);
    json_integer(self->body, "total", list->total);
    put_unavailable(self, list);
}

void put_unavailable(exchange *self, const row_list *list) {
    json unavailable = json_array(self->body, "unavailable");
    for (uint32_t core = 0; core < TYD_CORES_MAX; core++) {
        if (list->is_unavailable[core]) json_integer(unavailable, NULL, core);
    }
}

tyd_status status_of_one(const row_list *list) {
    if (list->total > 0) return TYD_OK;
    bool is_silent = list->core < TYD_CORES_MAX && list->is_unavailable[list->core];
    return is_silent ? TYD_TIMEOUT : TYD_NOT_FOUND;
}

bool is_answered(exchange *self, tyd_status status, const char *absence) {
    if (status == TYD_NOT_FOUND) refuse(self, HTTP_NOT_FOUND, "not_found", absence);
    if (status == TYD_TIMEOUT)
        refuse(self, HTTP_UNAVAILABLE, "core_unavailable", "Its core did not answer in time.");
    self->lacks_memory |= status == TYD_NO_MEMORY;
    return status == TYD_OK;
}

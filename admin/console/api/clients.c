/* The list of clients, and one of them. */
#include "api/api.h"
#include "api/referrals.h"
#include "api/rows.h"

/* Into an array, or else as its parent's `client`. */
static void write_client(void *rows, const void *written) {
    named_rows *list = rows;
    const client_row *row = written;
    json item = json_object(list->array, "client");
    char address[ENDPOINT_TEXT_SIZE] = "";
    if (row->address.any.sa_family) endpoint_format(&row->address, address);
    json_id(item, "id", row->head.id);
    put_place(list->exchange, item, row->head.id);
    json_optional(item, "address", address);
    json_string(item, "connection", row->connection);
    json_boolean(item, "is_encrypted", row->is_encrypted);
    json_integer(item, "listener", row->listener);
    json_optional(item, "account", row->account);
    json_optional(item, "display_name", row->name);
    json_optional_integer(item, "resume_within_ns", row->resume_left);
    json_integer(item, "open_requests", row->open_requests);
    json_integer(item, "unhandled_bytes", row->unhandled);
    json_integer(item, "unsent_bytes", row->unsent);
    json_boolean(item, "is_paused", row->is_paused);
    json actors = json_array(item, "actors"), types = json_array(item, "actor_types");
    for (size_t i = 0; i < row->actor_count; i++) {
        json_id(actors, NULL, row->actors[i].id);
        json_string(types, NULL, row->actors[i].type);
    }
}

/* Of a whole account or id, or 0. An account goes first, as it may be all digits. */
static uint64_t find_client(tyd_runtime *runtime, const char *text) {
    uint64_t id = tyd_monitor_find_account(runtime, text);
    if (id) return id;
    id = id_from_text(text);
    bool has_node = tyd_monitor_node_name(runtime, id_node(id)).text[0];
    return has_node || !id_node(id) ? id : 0;
}

/* Unless a node is asked for, a whole account or id leads to its own. */
void api_clients(exchange *self) {
    client_filter filter;
    char node[SEARCH_SIZE];
    ask_text(self, "q", filter.search);
    ask_text(self, "node", node);
    filter.id = filter.search[0] ? find_client(self->runtime, filter.search) : 0;
    if (filter.id && !node[0] ? refer_by_id(self, filter.id) : refer_by_parameter(self)) return;
    named_rows clients = {self, json_array(self->body, "clients")};
    row_list list = ask_list(self, (row_sink){write_client, &clients});
    list.core = ask_core(self);
    if (!self->is_refused)
        put_list(self, &list, tyd_monitor_clients(self->runtime, &filter, &list));
}

void api_client(exchange *self) {
    if (refer_by_id(self, self->subject.id)) return;
    named_rows client = {self, self->body};
    row_list one = {id_core(self->subject.id), 1, .rows = {write_client, &client}};
    tyd_status status =
        tyd_monitor_clients(self->runtime, &(client_filter){.id = self->subject.id}, &one);
    if (is_answered(self, status == TYD_OK ? status_of_one(&one) : status,
                    "No client has that id now."))
        put_run(self);
}

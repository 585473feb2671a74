/* The list of clients. */
#include "api/api.h"
#include "api/referrals.h"
#include "api/rows.h"

static void write_client(void *rows, const void *written) {
    named_rows *list = rows;
    const client_row *row = written;
    json item = next_item(&list->array);
    char address[ENDPOINT_TEXT_SIZE] = "";
    if (row->address.any.sa_family) endpoint_format(&row->address, address);
    json_id(item, "id", row->head.id);
    put_place(list->exchange, item, row->head.id);
    json_optional(item, "address", address);
    json_string(item, "connection", row->connection);
    json_boolean(item, "is_encrypted", row->is_encrypted);
    json_integer(item, "listener", row->listener);
    json_optional(item, "account", row->account);
    json_integer(item, "open_requests", row->open_requests);
    json_integer(item, "unhandled_bytes", row->unhandled);
    json_integer(item, "unsent_bytes", row->unsent);
    json_boolean(item, "is_paused", row->is_paused);
    json actors = json_array(item, "actors");
    for (size_t i = 0; i < COUNT_OF(row->actors) && row->actors[i]; i++)
        json_id(actors, NULL, row->actors[i]);
}

/* An account goes before an id, as it may be all digits. Gives an id that nobody has, for neither.
 */
static uint64_t find_client(tyd_runtime *runtime, const char *text) {
    uint64_t id = tyd_monitor_find_account(runtime, text);
    if (id) return id;
    id = id_from_text(text);
    bool has_node = tyd_monitor_node_name(runtime, id_node(id)).text[0];
    return id && (has_node || !id_node(id)) ? id : UINT64_MAX;
}

void api_clients(exchange *self) {
    char text[SEARCH_SIZE];
    ask_text(self, "q", text);
    uint64_t id = text[0] ? find_client(self->runtime, text) : 0;
    if (id ? refer_by_id(self, id) : refer_by_parameter(self)) return;
    named_rows clients = {self, json_array(self->body, "clients")};
    row_list list = ask_list(self, (row_sink){write_client, &clients});
    list.core = ask_core(self);
    if (!self->is_refused) put_list(self, &list, tyd_monitor_clients(self->runtime, id, &list));
}

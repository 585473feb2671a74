/* The list of clients. */
#include "api/api.h"
#include "api/rows.h"

static void write_client(void *array, const void *written) {
    const client_row *row = written;
    json item = next_item(array);
    char address[ENDPOINT_TEXT_SIZE] = "";
    if (row->address.any.sa_family) endpoint_format(&row->address, address);
    json_id(item, "id", row->head.id);
    json_integer(item, "core", id_core(row->head.id));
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

void api_clients(exchange *self) {
    json clients = json_array(self->body, "clients");
    row_list list = ask_list(self, (row_sink){write_client, &clients});
    list.core = ask_core(self);
    if (!self->is_refused) put_list(self, &list, tyd_monitor_clients(self->runtime, &list));
}

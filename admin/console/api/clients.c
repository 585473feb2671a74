/* The list of clients. */
#include "api/api.h"
#include "ranking.h"

enum { CLIENTS_PER_SLICE = 1024, ACTORS_LISTED = 8 };

typedef struct {
    row_head head;
    endpoint address;
    uint32_t open_requests;
    uint32_t unhandled;
    size_t unsent;
    bool is_paused;
    const char *connection;
    actor_name account;
    uint64_t actors[ACTORS_LISTED];
} client_row;

typedef struct {
    uint32_t next;
    ranking best;
} papers;

static void offer(ranking *best, const struct gateway *gateway, const struct client *client) {
    const struct connection *line = client->connection;
    size_t unsent = line ? buffer_size(&line->output) + line->socket.unsent.size : 0;
    client_row *row =
        ranking_offer(best, ~(uint64_t)(unsent + client->credit_used), client_id(gateway, client));
    if (!row) return;
    *row = (client_row){row->head,
                        client->slot.peer,
                        client->open_requests,
                        client->credit_used,
                        unsent,
                        line && line->is_paused,
                        .connection = !line                  ? "away"
                                      : client->is_websocket ? "websocket"
                                                             : "tcp"};
    if (client->account) row->account = *client->account;
    for (size_t slot = 0, count = 0;
         client->actors && slot < gateway->shard->catalog->route_slots && count < ACTORS_LISTED;
         slot++) {
        if (client->actors[slot]) row->actors[count++] = client->actors[slot];
    }
}

static bool scan(struct core *core, void *given) {
    papers *self = given;
    const registry *clients = &core->gateway.clients;
    for (uint32_t stop = MIN(clients->highest, self->next + CLIENTS_PER_SLICE);
         self->next < stop;) {
        const struct client *client = registry_live(clients, ++self->next);
        if (client && !client->has_ended) offer(&self->best, &core->gateway, client);
    }
    return self->next >= clients->highest;
}

static void write_row(json array, const void *written) {
    const client_row *row = written;
    json item = json_object(array, NULL);
    char address[ENDPOINT_TEXT_SIZE] = "";
    if (row->address.any.sa_family) endpoint_format(&row->address, address);
    json_id(item, "id", row->head.id);
    json_integer(item, "core", id_core(row->head.id));
    json_optional(item, "address", address);
    json_string(item, "connection", row->connection);
    json_optional(item, "account", row->account.text);
    json_integer(item, "open_requests", row->open_requests);
    json_integer(item, "unhandled_bytes", row->unhandled);
    json_integer(item, "unsent_bytes", row->unsent);
    json_boolean(item, "is_paused", row->is_paused);
    json actors = json_array(item, "actors");
    for (size_t i = 0; i < ACTORS_LISTED && row->actors[i]; i++)
        json_id(actors, NULL, row->actors[i]);
}

void api_clients(exchange *self) {
    papers asked = {.best =
                        ranking_of(sizeof(client_row), ask_limit(self, LIST_DEFAULT, LIST_MAX))};
    survey taken;
    survey_for_list(
        &taken, self, ask_core(self),
        (question){scan, &asked, sizeof asked, sizeof asked + ranking_room(&asked.best)});
    rankings_list(self, &taken, offsetof(papers, best), "clients", write_row);
    survey_free(&taken);
}

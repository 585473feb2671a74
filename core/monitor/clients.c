/* Lists clients, with the most behind first. */
#include "monitor/ranking.h"

enum { CLIENTS_PER_SLICE = 1024 };

typedef struct {
    uint64_t id;
    uint32_t next;
    ranking best;
} query_data;

static void offer(ranking *best, const struct gateway *gateway, const struct client *client) {
    const struct connection *connection = client->connection;
    size_t unsent =
        connection ? buffer_size(&connection->output) + connection->socket.unsent.size : 0;
    client_row *row =
        ranking_offer(best, ~(uint64_t)(unsent + client->credit.used), client_id(gateway, client));
    if (!row) return;
    *row = (client_row){row->head,
                        client->slot.peer,
                        client->credit.open_requests,
                        client->credit.used,
                        unsent,
                        connection && connection->is_paused,
                        client->is_encrypted,
                        client->slot.listener,
                        .connection = !connection            ? "away"
                                      : client->is_websocket ? "websocket"
                                                             : "tcp"};
    if (client->login) memcpy(row->account, client->login->account.text, sizeof row->account);
    for (size_t slot = 0, count = 0; slot < client->route_slots && count < COUNT_OF(row->actors);
         slot++) {
        if (client->actors[slot]) row->actors[count++] = client->actors[slot];
    }
}

static bool scan(struct shard *shard, void *given) {
    query_data *self = given;
    if (self->id) {
        const struct client *client = client_find(shard->gateway, self->id);
        if (client && !client->has_ended) offer(&self->best, shard->gateway, client);
        return true;
    }
    const registry *clients = &shard->gateway->clients;
    for (uint32_t stop = MIN(clients->highest, self->next + CLIENTS_PER_SLICE);
         self->next < stop;) {
        const struct client *client = registry_live(clients, ++self->next);
        if (client && !client->has_ended) offer(&self->best, shard->gateway, client);
    }
    return self->next >= clients->highest;
}

tyd_status tyd_monitor_clients(tyd_runtime *runtime, uint64_t id, row_list *clients) {
    query_data asked = {id, .best = ranking_of(sizeof(client_row), clients->limit)};
    return query_for_list(NULL, runtime, scan, TYD_BODY(asked), clients);
}

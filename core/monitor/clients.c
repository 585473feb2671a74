/* Lists clients, with the most behind first, or the nearest to a search. */
#include <stdio.h>

#include "monitor/rows.h"

enum { CLIENTS_PER_SLICE = 1024 };

typedef struct {
    client_filter filter;
    bool may_be_address;
    uint32_t next;
    ranking best;
} query_data;

static size_t unsent_bytes(const struct connection *connection) {
    return connection ? buffer_size(&connection->output) + connection->socket.unsent.size : 0;
}

static void add_actors(client_row *row, const struct catalog *catalog, const struct client *client,
                       tyd_route route) {
    for (size_t i = NO_TYPE + 1; i < catalog->type_count; i++) {
        const struct actor_type *type = catalog->types[i];
        uint64_t id = type->def.route == route ? client_actor(client, type) : 0;
        if (!id || row->actor_count == COUNT_OF(row->actors)) continue;
        row->actors[row->actor_count].id = id;
        row->actors[row->actor_count++].type = type->original->def.name;
    }
}

static void fill(client_row *row, const struct shard *shard, const struct client *client) {
    const struct connection *connection = client->connection;
    const struct waiter *absence =
        connection || !client->session ? NULL : &client->session->absence;
    *row = (client_row){row->head,
                        client->slot.peer,
                        client->credit.open_requests,
                        client->credit.used,
                        unsent_bytes(connection),
                        connection && connection->is_paused,
                        client->is_encrypted,
                        client->slot.listener,
                        .connection = !connection            ? "away"
                                      : client->is_websocket ? "websocket"
                                                             : "tcp",
                        .resume_left = -1};
    if (absence && absence->queue && absence->deadline != TYD_FOREVER)
        row->resume_left = MAX(absence->deadline - shard_now(shard), 0);
    if (client->login) memcpy(row->account, client->login->account.text, sizeof row->account);
    snprintf(row->name, sizeof row->name, "%s", client_title(client));
    add_actors(row, shard->catalog, client, TYD_BOUND);
    add_actors(row, shard->catalog, client, TYD_PER_CLIENT);
}

static uint32_t distance_of(const query_data *self, const struct client *client) {
    const char *search = self->filter.search;
    char address[ENDPOINT_TEXT_SIZE] = "";
    if (self->may_be_address && client->slot.peer.any.sa_family)
        endpoint_format(&client->slot.peer, address);
    uint32_t by_name = match_distance(client_title(client), search);
    uint32_t by_account = match_distance(client->login ? client->login->account.text : "", search);
    uint32_t by_address = match_distance(address, search);
    return MIN(by_name, MIN(by_account, by_address));
}

static void offer(query_data *self, const struct shard *shard, const struct client *client) {
    if (!client || client->has_ended) return;
    uint64_t id = client_id(shard->gateway, client);
    uint64_t rank = id == self->filter.id ? 0
                    : self->filter.search[0]
                        ? distance_of(self, client)
                        : ~(uint64_t)(unsent_bytes(client->connection) + client->credit.used);
    client_row *row = rank == NO_MATCH ? NULL : ranking_offer(&self->best, rank, id);
    if (row) fill(row, shard, client);
}

static bool scan(struct shard *shard, void *given) {
    query_data *self = given;
    if (self->filter.id && !self->filter.search[0]) {
        offer(self, shard, client_find(shard->gateway, self->filter.id));
        return true;
    }
    const registry *clients = &shard->gateway->clients;
    for (uint32_t stop = MIN(clients->highest, self->next + CLIENTS_PER_SLICE); self->next < stop;)
        offer(self, shard, registry_live(clients, ++self->next));
    return self->next >= clients->highest;
}

tyd_status tyd_monitor_clients(tyd_runtime *runtime, const client_filter *filter,
                               row_list *clients) {
    query_data asked = {*filter, strpbrk(filter->search, ".:") != NULL,
                        .best = ranking_of(sizeof(client_row), clients->limit)};
    return query_for_list(NULL, runtime, scan, TYD_BODY(asked), clients);
}

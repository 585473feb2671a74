/* The list of clients. */
#include <sys/socket.h>

#include "api/api.h"
#include "ranking.h"

/* Each that is listed costs a system call, for its address. */
enum { CLIENTS_PER_SLICE = 256, ACTORS_LISTED = 8 };

typedef struct {
    row_head head;
    struct sockaddr_in address;
    uint32_t open_requests;
    uint32_t unhandled;
    size_t unsent;
    bool is_paused;
    uint64_t actors[ACTORS_LISTED];
} client_row;

typedef struct {
    uint32_t next;
    ranking best;
} papers;

static void offer(ranking *best, const struct gateway *gateway, const struct client *client) {
    size_t unsent = buffer_size(&client->output) + client->socket.unsent.size;
    client_row *row =
        ranking_offer(best, ~(uint64_t)(unsent + client->credit_used), client_id(gateway, client));
    if (!row) return;
    *row = (client_row){row->head, .open_requests = client->open_requests, client->credit_used,
                        unsent, client->is_paused};
    getpeername(client->socket.fd, (struct sockaddr *)&row->address,
                &(socklen_t){sizeof row->address});
    for (size_t slot = 0, count = 0;
         client->actors && slot < gateway->shard->commons->catalog.route_slots &&
         count < ACTORS_LISTED;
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
        if (client && client->state == CLIENT_OPEN) offer(&self->best, &core->gateway, client);
    }
    return self->next >= clients->highest;
}

static void write_row(json array, const void *written) {
    const client_row *row = written;
    json item = json_object(array, NULL);
    char address[ADDRESS_TEXT_SIZE] = "";
    if (row->address.sin_family == AF_INET) address_format(&row->address, address);
    json_id(item, "id", row->head.id);
    json_integer(item, "core", address_core(row->head.id));
    json_optional(item, "address", address);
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

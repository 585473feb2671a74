/* What game code knows as a client. If it has a session, it can outlast its connection. */
#pragma once

#include "net/transport/connection.h"

/* A registry's item. Once it has ended, it stays until its frames are handled and its connection is
 * closed. */
struct client {
    alignas(16) uint32_t generation;
    uint32_t index;
    uint32_t open_requests;
    uint32_t credit_used;          /* by its frames that no handler has finished yet */
    struct connection *connection; /* NULL while it is away */
    struct session *session;       /* NULL unless it has said hello */
    uint64_t *actors;              /* by route slot; NULL until one is set */
    uint64_t frames_taken;
    bool has_ended;
    bool is_logged_in;
    bool is_websocket;
    tyd_parting parting;
    list memberships;
    struct waiter login_wait;
    actor_name *account; /* or NULL */
    struct client_slot slot;
};

static inline uint64_t client_id(const struct gateway *gateway, const struct client *client) {
    return id_of(gateway->shard->core, client->generation, client->index);
}

/* It may have ended. */
static inline struct client *client_find(const struct gateway *gateway, uint64_t id) {
    if (id_core(id) != gateway->shard->core) return NULL;
    return registry_find(&gateway->clients, id_index(id), id_generation(id));
}

/* Whether what it is sent may still reach it. NULL is allowed. */
static inline bool client_is_reachable(const struct client *client) {
    return client && !client->has_ended &&
           (client->session || client->connection->state == CONNECTION_OPEN);
}

/* It takes the session, which may be NULL. False if it has had to abort the connection. */
bool client_create(struct gateway *gateway, struct connection *connection, struct session *session);

/* Gives it a new connection, in place of any that it has. Ask slot_can_succeed first. */
void client_reconnect(struct gateway *gateway, struct client *client,
                      struct connection *connection);

/* Its connection is being closed, so it is away, or ends. */
void client_lose_connection(struct gateway *gateway, struct client *client);

/* It takes over `account`, which is NULL, or is from malloc and has been claimed for it. */
void client_log_in(struct gateway *gateway, struct client *client, actor_name *account);
bool client_has_account(const struct client *client, const actor_name *account);

/* `why` is for the goodbye. */
void client_end(struct gateway *gateway, struct client *client, tyd_parting parting,
                tyd_status why);

void client_return_credit(struct gateway *gateway, struct client *client, uint32_t credit);

void client_free_parts(struct gateway *gateway, struct client *client);

tyd_client_info client_info(const struct gateway *gateway, const struct client *client);

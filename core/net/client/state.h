/* A gateway is one core's clients: it turns their frames into messages, and answers into frames. */
#pragma once

#include "message/subscriber_table.h"
#include "net/transport/connection.h"
#include "scheduler/output.h"

/* What a client waits for. */
typedef enum {
    WAIT_LOGIN,
    WAIT_AWAY,
    WAIT_HOPELESS, /* it is away, and has missed too much */
    WAIT_EVICTED,  /* it is away, and its frames have made room for others' */
    CLIENT_WAITS,
} client_wait;

struct gateway {
    struct shard *shard;
    struct admission *admission;
    registry clients;
    slab owners; /* of the actors that frames have spawned */
    /* The catalog's, and how many clients have yet to get its actors: see login_actors.h. */
    uint32_t generation, clients_behind;
    struct subscriber_table groups;
    struct timeout_queue timeouts[CLIENT_WAITS];
    list light_sessions, heavy_sessions; /* dropped clients' sessions: see dropped.c */
    struct transport transport;
};

/* At an actor's index. It is that actor's only if the id matches. */
struct owner {
    uint64_t actor;
    tyd_client client;
};

struct login {
    actor_name account;
    char name[TYD_LOGIN_NAME_MAX + 1];
};

/* A registry's item. Once it has ended, it stays until its frames are handled and its connection is
 * closed. */
struct client {
    alignas(16) uint32_t generation;
    uint32_t index;
    struct credit credit;
    struct connection *connection; /* NULL while it is away */
    struct session *session;       /* NULL unless it has said hello */
    uint64_t *actors;              /* by route slot */
    uint64_t frames_taken;
    bool has_ended;
    bool is_logged_in;
    bool is_websocket;
    bool is_encrypted;
    uint16_t route_slots;                        /* that `actors` has room for */
    enum { STAYS, IS_TO_MOVE, IS_OFFERED } move; /* to another node */
    uint16_t next_node;                          /* that it is offered to */
    tyd_time move_at;
    tyd_parting parting;
    list memberships;
    struct waiter login_wait;
    struct login *login; /* or NULL, if it has no account */
    struct client_slot slot;
};

enum { SECRET_SIZE = 16 };

enum {
    FIRST_VERSION = 1,
    VERSION_WITH_CLOCK,
    VERSION_THAT_MOVES,
    LAST_VERSION = VERSION_THAT_MOVES
};

struct session {
    struct client *client;
    uint8_t secret[SECRET_SIZE];
    buffer kept;         /* whole frames, as they are on the wire */
    uint64_t first_kept; /* frames are numbered from 0 */
    uint64_t acknowledged;
    uint64_t sent;
    uint64_t sent_before_absence;
    uint32_t attempt;       /* the number of the last resume that succeeded */
    uint32_t counted_bytes; /* under `dropped_bytes` */
    list keeping;           /* while that is not 0 */
    struct waiter absence;
    bool has_moved;
    bool has_just_moved; /* so its frames are numbered on from its first resume */
    uint16_t version;    /* of the protocol, as its hello settled */
};

static inline void gateway_wait(struct gateway *self, struct waiter *waiter, client_wait reason) {
    transport_wait(&self->transport, waiter, &self->timeouts[reason]);
}

/* NULL until its first frame. */
static inline struct client *client_of(const struct connection *connection) {
    return connection->credit ? CONTAINER_OF(connection->credit, struct client, credit) : NULL;
}

static inline uint64_t client_id(const struct gateway *gateway, const struct client *client) {
    const struct shard *shard = gateway->shard;
    return id_of(shard->place, client->generation ^ shard->actors.salt, client->index);
}

/* The client whose frame has spawned an actor, or none. */
static inline tyd_client gateway_owner_of(const struct gateway *gateway, uint64_t actor) {
    if (id_index(actor) >= gateway->owners.capacity) return (tyd_client){0};
    const struct owner *owner = slab_at(&gateway->owners, id_index(actor));
    return owner->actor == actor ? owner->client : (tyd_client){0};
}

/* It may have ended. */
static inline struct client *client_find(const struct gateway *gateway, uint64_t id) {
    if (!id_is_here(gateway->shard, id)) return NULL;
    return registry_find(&gateway->clients, id_index(id),
                         id_generation(id) ^ gateway->shard->actors.salt);
}

/* Whether what it is sent may still reach it. NULL is allowed. */
static inline bool client_is_reachable(const struct client *client) {
    return client && !client->has_ended &&
           (client->session || client->connection->state == CONNECTION_OPEN);
}

/* The one that it keeps of a type that has a route slot, or 0. */
static inline uint64_t client_actor(const struct client *client, const struct actor_type *type) {
    return type->route_slot < client->route_slots ? client->actors[type->route_slot] : 0;
}

/* As output_send. One that is held is refused now if its client is known to have gone. */
static inline tyd_status client_command(tyd_ctx *ctx, struct envelope *order) {
    struct shard *shard = ctx->shard;
    if (UNLIKELY(ctx->output) && order && id_is_here(shard, order->to) &&
        !client_is_reachable(client_find(shard->gateway, order->to)))
        return delivery_refuse(shard, order, TYD_NOT_FOUND);
    return output_send(ctx, order);
}

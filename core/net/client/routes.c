/* Finds each frame's actor, and answers those that have none. */
#include "net/client/routes.h"

#include "lifecycle/spawn.h"
#include "lifecycle/stop.h"
#include "net/client/session.h"
#include "persist/directory.h"
#include "scheduler/delivery.h"

/* Where the client keeps its actor of a type. NULL if memory runs out. */
static uint64_t *actor_slot(struct shard *shard, struct client *client,
                            const struct actor_type *type) {
    if (UNLIKELY(type->route_slot >= client->route_slots)) {
        size_t count = shard->catalog->route_slots;
        uint64_t *grown = realloc(client->actors, count * sizeof *grown);
        if (!grown) return NULL;
        memset(grown + client->route_slots, 0, (count - client->route_slots) * sizeof *grown);
        client->actors = grown;
        client->route_slots = (uint16_t)count;
    }
    return &client->actors[type->route_slot];
}

static struct actor *running_actor(const struct shard *shard, uint64_t id) {
    struct actor *actor = actor_find(shard, id);
    return actor && !(actor->flags & ACTOR_STOPPING) ? actor : NULL;
}

void routes_retire(struct shard *shard, const struct client *client,
                   const struct actor_type *type) {
    struct actor *actor = running_actor(shard, client_actor(client, type));
    if (actor) actor_retire(shard, actor, 0);
}

tyd_status routes_spawn(struct gateway *gateway, struct client *client,
                        const struct actor_type *type) {
    uint64_t *slot = actor_slot(gateway->shard, client, type);
    tyd_client owner = {client_id(gateway, client)};
    if (!slot) return TYD_NO_MEMORY;
    TYD_TRY(actor_spawn(gateway->shard, type, NULL, slot));
    if (!slab_reach(&gateway->owners, id_index(*slot))) {
        actor_stop(gateway->shard, actor_find(gateway->shard, *slot));
        return TYD_NO_MEMORY;
    }
    *(struct owner *)slab_at(&gateway->owners, id_index(*slot)) = (struct owner){*slot, owner};
    return TYD_OK;
}

static tyd_status find_receiver(struct gateway *gateway, struct client *client, frame_header header,
                                uint64_t *receiver) {
    struct shard *shard = gateway->shard;
    const struct catalog *catalog = shard->catalog;
    const struct actor_type *type = catalog->types[catalog->routes[header.opcode]];
    if (!type) return TYD_UNKNOWN_OPCODE;
    if (UNLIKELY(shard->is_suspended)) return TYD_UNAVAILABLE;
    uint16_t handler;
    tyd_status status = catalog_match(catalog, type, header.opcode, header.body_size, &handler);
    bool is_shut_out = catalog->has_login_gate && !client->is_logged_in;
    if (is_shut_out && !catalog->handlers[handler].before_login) return TYD_NOT_LOGGED_IN;
    if (status != TYD_OK) return status;

    if (type->def.route == TYD_SERVICE) {
        *receiver = names_find(&shard->shared->names, type->def.name).bits;
        return *receiver ? TYD_OK : TYD_NOT_FOUND;
    }
    uint64_t *slot = actor_slot(shard, client, type);
    if (!slot) return TYD_NO_MEMORY;
    if (type->def.route == TYD_BOUND) {
        status = *slot ? TYD_OK : TYD_NOT_BOUND;
    } else if (!running_actor(shard, *slot)) {
        status = routes_spawn(gateway, client, type);
    }
    *receiver = client_actor(client, type);
    return status;
}

static tyd_status forward(struct gateway *gateway, struct client *client, frame_header header,
                          const char *body) {
    struct shard *shard = gateway->shard;
    uint64_t receiver;
    TYD_TRY(find_receiver(gateway, client, header, &receiver));
    struct envelope *frame = envelope_with(shard, KIND_FRAME, receiver, header.opcode,
                                           (tyd_bytes){body, header.body_size});
    if (!frame) return TYD_NO_MEMORY;

    __builtin_prefetch(shard->envelopes.free); /* frames come in runs */
    frame->from = client_id(gateway, client);
    frame->token = header.request;
    client->credit.open_requests += header.request != 0;
    client->credit.used += frame_cost(header.body_size);
    client->connection->has_just_routed = true;
    dispatch(shard, frame);
    return TYD_OK;
}

bool routes_take_frame(struct gateway *gateway, struct client *client, frame_header header,
                       const char *body) {
    tyd_status status = header.status == TYD_OK ? TYD_OK : TYD_INVALID;
    if (status == TYD_OK && header.opcode != OPCODE_PING) {
        status = forward(gateway, client, header, body);
        if (LIKELY(status == TYD_OK)) return true;
    }
    /* An answer from here would overtake those to earlier frames of the same read. */
    if (client->connection->has_just_routed && header.request) return false;
    /* One of the frames that are still unhandled or unanswered may be the login. */
    if (status == TYD_NOT_LOGGED_IN &&
        (client->credit.used > 0 || client->credit.open_requests > 0))
        return false;

    if (status != TYD_OK) {
        counter_add(&gateway->shard->metrics.frames_refused, 1);
        header.body_size = 0;
    }
    header.status = status_on_wire(status);
    if (header.request) client_send(gateway, client, header, body);
    return true;
}

void routes_hold(struct shard *shard, uint64_t actor) {
    struct envelope *wake =
        shard->border && actor & ID_IS_KEYED ? envelope_new(shard, KIND_WAKE, actor) : NULL;
    if (!wake) return;
    wake->opcode = WAKE_TO_HOLD;
    if (delivery_check_way(shard, actor, false) == TYD_OK) {
        dispatch(shard, wake);
    } else {
        envelope_free(shard, wake);
    }
}

tyd_status routes_bind(struct gateway *gateway, struct client *client, uint16_t type,
                       uint64_t actor, tyd_bytes condition) {
    uint64_t *slot = actor_slot(gateway->shard, client, gateway->shard->catalog->types[type]);
    if (!slot) return TYD_NO_MEMORY;
    if (condition.size == sizeof *slot && memcmp(condition.data, slot, sizeof *slot) != 0)
        return TYD_OK;
    directory_count_client(gateway->shard, actor, 1);
    directory_count_client(gateway->shard, *slot, -1);
    *slot = actor;
    routes_hold(gateway->shard, actor);
    return TYD_OK;
}

void routes_forget(struct gateway *gateway, struct client *client) {
    struct shard *shard = gateway->shard;
    const struct catalog *catalog = shard->catalog;
    for (size_t i = NO_TYPE + 1; client->actors && i < catalog->type_count; i++) {
        const struct actor_type *type = catalog->types[i];
        if (type->def.route == TYD_BOUND)
            directory_count_client(shard, client_actor(client, type), -1);
        if (type->def.route == TYD_PER_CLIENT) routes_retire(shard, client, type);
    }
}

/* Where a client's frames go, and how actors' answers come back. */
#include "net/routes.h"

#include "actor/delivery.h"
#include "actor/life.h"
#include "actor/requests.h"

/* Where the client keeps its actor of a type. NULL if memory runs out. */
static uint64_t *actor_slot(struct shard *shard, struct client *client,
                            const struct actor_type *type) {
    if (UNLIKELY(!client->actors)) {
        client->actors = calloc(shard->commons->catalog.route_slots, sizeof *client->actors);
    }
    return client->actors ? &client->actors[type->route_slot] : NULL;
}

static struct actor *running_actor(const struct shard *shard, uint64_t id) {
    struct actor *actor = roster_find(&shard->roster, id);
    return actor && !(actor->flags & ACTOR_STOPPING) ? actor : NULL;
}

static tyd_status find_receiver(struct shard *shard, struct client *client, frame_header header,
                                uint64_t *receiver) {
    const struct catalog *catalog = &shard->commons->catalog;
    const struct actor_type *type = catalog->types[catalog->routes[header.opcode]];
    if (!type) return TYD_UNKNOWN_OPCODE;
    uint16_t handler;
    tyd_status status = catalog_match(catalog, type, header.opcode, header.body_size, &handler);
    if (status != TYD_OK) return status;

    if (type->def.route == TYD_SERVICE) {
        *receiver = names_find(&shard->commons->names, type->def.name).bits;
        return *receiver ? TYD_OK : TYD_NOT_FOUND;
    }
    uint64_t *slot = actor_slot(shard, client, type);
    if (!slot) return TYD_NO_MEMORY;
    if (type->def.route == TYD_BOUND) {
        status = *slot ? TYD_OK : TYD_NOT_BOUND;
    } else if (!running_actor(shard, *slot)) {
        status = life_spawn(shard, type, NULL, slot);
    }
    *receiver = *slot;
    return status;
}

static tyd_status forward(struct gateway *gateway, struct client *client, frame_header header,
                          const char *body) {
    struct shard *shard = gateway->shard;
    uint64_t receiver;
    tyd_status status = find_receiver(shard, client, header, &receiver);
    if (status != TYD_OK) return status;
    struct envelope *frame = envelope_with(shard, KIND_FRAME, receiver, header.opcode,
                                           (tyd_bytes){body, header.body_size});
    if (!frame) return TYD_NO_MEMORY;

    frame->from = client_id(gateway, client);
    frame->token = header.request;
    client->open_requests += header.request != 0;
    client->credit_used += frame_cost(header.body_size);
    client->has_just_routed = true;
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
    if (client->has_just_routed && header.request) return false;

    if (status != TYD_OK) {
        counter_add(&gateway->shard->metrics.frames_refused, 1);
        header.body_size = 0;
    }
    header.status = status_on_wire(status);
    if (header.request) client_queue(gateway, client, header, body);
    return true;
}

static void queue_envelope(struct gateway *gateway, struct client *client,
                           const struct envelope *envelope, uint32_t request) {
    tyd_bytes body = envelope_body(envelope);
    frame_header header = {(uint32_t)body.size, envelope->opcode, envelope->status, request};
    client_queue(gateway, client, header, body.data);
}

static void take_response(struct gateway *gateway, struct client *client,
                          const struct envelope *response) {
    uint32_t request = (uint32_t)response->token;
    client_mark_dirty(gateway, client);
    if (!request) return;
    client->open_requests--;
    queue_envelope(gateway, client, response, request);
}

static tyd_status take_for_client(struct gateway *gateway, const struct envelope *envelope) {
    struct shard *shard = gateway->shard;
    struct client *client = registry_find(&gateway->clients, address_index(envelope->to),
                                          address_generation(envelope->to));
    bool is_open = client && client->state == CLIENT_OPEN;
    if (client && envelope->kind == KIND_RESPONSE) {
        client_return_credit(gateway, client, (uint32_t)(envelope->token >> 32));
    }
    if (!is_open) return TYD_NOT_FOUND;

    if (envelope->kind == KIND_RESPONSE) {
        take_response(gateway, client, envelope);
    } else if (envelope->kind == KIND_PUSH) {
        queue_envelope(gateway, client, envelope, 0);
    } else {
        uint64_t *slot =
            actor_slot(shard, client, shard->commons->catalog.types[envelope->handler]);
        if (!slot) return TYD_NO_MEMORY;
        *slot = envelope->token;
    }
    return TYD_OK;
}

tyd_status routes_take_envelope(void *context, struct envelope *envelope) {
    struct gateway *gateway = context;
    tyd_status status = TYD_OK;
    if (envelope->kind == KIND_ADOPT) {
        client_adopt(gateway, (int)envelope->token);
    } else {
        status = take_for_client(gateway, envelope);
    }
    if (status == TYD_OK) envelope_free(gateway->shard, envelope);
    return status;
}

void routes_forget(struct gateway *gateway, struct client *client) {
    struct shard *shard = gateway->shard;
    const struct catalog *catalog = &shard->commons->catalog;
    for (size_t i = NO_TYPE + 1; client->actors && i < catalog->type_count; i++) {
        const struct actor_type *type = catalog->types[i];
        if (type->def.route != TYD_PER_CLIENT) continue;
        struct actor *actor = running_actor(shard, client->actors[type->route_slot]);
        if (actor) life_retire(shard, actor);
    }
}

/* Spawns clients' actors that need no frame. */
#include "net/client/login_actors.h"

#include "net/client/routes.h"

enum { CLIENTS_PER_STEP = 128 };

/* As routes do, it waits for its module's load to come into force. */
static bool starts_at_login(const struct catalog *catalog, const struct actor_type *type) {
    return type->def.starts_at_login && !module_is_on_probation(catalog, type->module);
}

static void start_one(struct gateway *gateway, struct client *client,
                      const struct actor_type *type) {
    tyd_status status = routes_spawn(gateway, client, type);
    if (status != TYD_OK && status != TYD_STOPPED)
        shard_warn(gateway->shard, type->module, "a client's %s can't start at its login: %s",
                   type->name, tyd_status_text(status));
}

void login_actors_start(struct gateway *gateway, struct client *client) {
    const struct catalog *catalog = gateway->shard->catalog;
    for (size_t i = NO_TYPE + 1; i < catalog->type_count; i++) {
        if (!starts_at_login(catalog, catalog->types[i])) continue;
        routes_retire(gateway->shard, client, catalog->types[i]);
        start_one(gateway, client, catalog->types[i]);
    }
}

/* An actor that has stopped by itself leaves its id, and so is not started again. That of a retired
 * type must not, since the type may come back. */
static void start_missing(struct gateway *gateway, struct client *client) {
    const struct catalog *catalog = gateway->shard->catalog;
    for (size_t i = NO_TYPE + 1; i < catalog->type_count; i++) {
        const struct actor_type *type = catalog->types[i];
        if (type->def.route != TYD_PER_CLIENT) continue;
        if (!client_actor(client, type)) {
            if (starts_at_login(catalog, type)) start_one(gateway, client, type);
        } else if (type_is_retired(type)) {
            client->actors[type->route_slot] = 0;
        }
    }
}

void login_actors_catch_up(struct shard *shard) {
    struct gateway *self = shard->gateway;
    if (UNLIKELY(self->generation != shard->catalog->generation)) {
        self->generation = shard->catalog->generation;
        self->clients_behind = self->clients.highest;
    }
    for (int left = CLIENTS_PER_STEP; UNLIKELY(self->clients_behind > 0) && left > 0; left--) {
        struct client *client = registry_live(&self->clients, self->clients_behind--);
        if (client && client->is_logged_in && !client->has_ended) start_missing(self, client);
    }
}

tyd_time login_actors_deadline(struct shard *shard) {
    return shard->gateway->clients_behind > 0 ? shard_now(shard) : TYD_FOREVER;
}

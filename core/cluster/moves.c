/* Offers clients, and takes those that are offered. */
#include "cluster/moves.h"

#include <stdio.h>

#include "cluster/outbox.h"
#include "cluster/unpacking.h"
#include "net/client/client.h"
#include "net/client/groups.h"
#include "net/client/routes.h"
#include "net/client/session.h"
#include "persist/directory.h"
#include "persist/records.h"

enum { CLIENTS_PER_STEP = 256 };

/* So many open requests pause any connection. */
enum { PAUSE = 1 << 30 };

#define PASS_DELAY TYD_MS(20)

/* For a client's requests to be answered. */
#define PATIENCE TYD_SEC(2)

/* An offer's body begins with this. Then come its routes, an empty text, and its groups. */
typedef struct {
    uint8_t secret[SECRET_SIZE];
    uint64_t frames_taken;
    uint32_t attempt;
    uint16_t version;
    uint8_t listener;
    uint8_t is_logged_in;
    endpoint peer;
    struct login login;
} offer_head;

static void write_route(struct shard *shard, const struct actor_type *type, uint64_t actor,
                        tyd_writer *writer) {
    char room[RECORD_KEY_MAX];
    tyd_bytes key = directory_key_of(shard, actor, room);
    tyd_write_text(writer, type->name);
    tyd_write_u64(writer, actor);
    tyd_write_u16(writer, (uint16_t)key.size);
    tyd_write_bytes(writer, key);
}

static void write_offer(struct shard *shard, const struct client *client, tyd_writer *writer) {
    offer_head head;
    memset(&head, 0, sizeof head);
    memcpy(head.secret, client->session->secret, SECRET_SIZE);
    head.frames_taken = client->frames_taken;
    head.attempt = client->session->attempt;
    head.version = client->session->version;
    head.listener = client->slot.listener;
    head.is_logged_in = client->is_logged_in;
    head.peer = client->slot.peer;
    if (client->login) head.login = *client->login;
    tyd_write_bytes(writer, TYD_BODY(head));
    for (size_t i = NO_TYPE + 1; client->actors && i < shard->catalog->type_count; i++) {
        const struct actor_type *type = shard->catalog->types[i];
        bool has_slot = type->def.route == TYD_BOUND || type->def.route == TYD_PER_CLIENT;
        if (has_slot && !type_is_retired(type) && client_actor(client, type))
            write_route(shard, type, client_actor(client, type), writer);
    }
    tyd_write_text(writer, "");
    LIST_FOR_EACH (each, &client->memberships, const struct subscription, in_subscriber) {
        tyd_write_u16(writer, each->topic->name.event);
        tyd_write_u64(writer, each->topic->name.key);
    }
}

/* NULL if none of them is within reach. */
static const struct peer *choose_peer(struct shard *shard, const candidates *active) {
    const uint64_t first = random_next(&shard->random);
    for (uint32_t i = 0; i < active->count; i++) {
        uint32_t node = active->nodes[(first + i) % active->count];
        if (outbox_check(shard, node, false) == TYD_OK)
            return cluster_peer(shard->border->cluster, node);
    }
    return NULL;
}

static void offer(struct shard *shard, struct client *client, const struct peer *peer) {
    tyd_writer writer = tyd_writer_of(NULL, 0);
    write_offer(shard, client, &writer);
    writer = tyd_writer_of(writer.size <= TYD_BODY_MAX ? malloc(writer.size) : NULL, writer.size);
    if (!writer.data) return;
    write_offer(shard, client, &writer);
    parcel one = parcel_of(PARCEL_MOVE, 0, tyd_written(&writer));
    one.head.from = client_id(shard->gateway, client);
    uint32_t core = (uint32_t)random_below(&shard->random, MAX(atomic_load(&peer->core_count), 1));
    one.head.to = id_of(place_of(peer->node, core), 0, 0);
    outbox_put(shard, peer->node, &one);
    free(writer.data);
    client->move = IS_OFFERED;
    client->next_node = (uint16_t)peer->node;
}

static void stay(struct shard *shard, struct client *client) {
    if (client->move != STAYS) client->credit.open_requests -= PAUSE;
    client->move = STAYS;
    if (client->connection) connection_mark_dirty(&shard->gateway->transport, client->connection);
}

/* Returns whether it is on its way. */
static bool move_on(struct shard *shard, struct client *client, const candidates *active) {
    /* That node may have taken its account already, so no other is tried while it lives. */
    if (client->move == IS_OFFERED && cluster_peer(shard->border->cluster, client->next_node))
        return true;
    const struct peer *peer = choose_peer(shard, active);
    if (!peer || !client->connection || !client->session ||
        client->session->version < VERSION_THAT_MOVES) {
        if (client->move != STAYS) stay(shard, client);
        return false;
    }
    if (client->move == STAYS) {
        client->move = IS_TO_MOVE;
        client->move_at = shard_now(shard) + PATIENCE;
        client->credit.open_requests += PAUSE;
    }
    bool is_answered = client->credit.used == 0 && client->credit.open_requests == PAUSE;
    if (is_answered || client->move_at <= shard_now(shard)) offer(shard, client, peer);
    return true;
}

static void hold_bound_actors(struct shard *shard, const struct client *client) {
    for (uint16_t slot = 0; slot < client->route_slots; slot++)
        routes_hold(shard, client->actors[slot]);
}

static bool is_draining(const struct shard *shard) {
    return shard->border->view.members[shard->shared->node].state == TYD_NODE_DRAINING;
}

tyd_time moves_deadline(const struct shard *shard) {
    const struct border *self = shard->border;
    if (shard->phase != PHASE_RUNNING) return TYD_FOREVER;
    return is_draining(shard) ? MIN(self->clients_at, self->holds_at) : self->holds_at;
}

void moves_serve(struct shard *shard) {
    struct border *self = shard->border;
    if (moves_deadline(shard) > shard_now(shard)) return;
    const registry *clients = &shard->gateway->clients;
    if (self->next_client == 0) {
        self->is_holding = self->holds_at <= shard_now(shard);
        self->is_moving = is_draining(shard);
        self->movable_seen = 0;
    }
    candidates active;
    view_list_active(&self->view, &active);
    for (int left = CLIENTS_PER_STEP; left > 0 && self->next_client < clients->highest; left--) {
        struct client *client = registry_live(clients, ++self->next_client);
        if (!client || client->has_ended) continue;
        if (self->is_holding) hold_bound_actors(shard, client);
        if (self->is_moving) self->movable_seen += move_on(shard, client, &active);
    }
    if (self->next_client < clients->highest) return;
    self->next_client = 0;
    self->clients_at = shard_now(shard) + PASS_DELAY;
    if (self->is_holding) self->holds_at = shard_now(shard) + HOLD_PERIOD;
    if (self->is_moving) atomic_store(&self->movable, self->movable_seen);
}

static tyd_status log_in(struct shard *shard, struct client *client, const offer_head *head) {
    struct admission *admission = shard->gateway->admission;
    if (!head->is_logged_in || !admission->has_accounts) return TYD_OK;
    const actor_name *account = &head->login.account;
    struct login *login = account->text[0] ? malloc(sizeof *login) : NULL;
    if (account->text[0] && !login) return TYD_NO_MEMORY;
    uint64_t id = client_id(shard->gateway, client);
    tyd_status status =
        login ? names_seize(&admission->accounts, account, id, &(uint64_t){0}) : TYD_OK;
    if (status != TYD_OK) {
        free(login);
        return status;
    }
    if (login) *login = head->login;
    client_log_in(shard->gateway, client, login);
    return TYD_OK;
}

/* A type that this node's build lacks is left out. */
static tyd_status take_routes(struct shard *shard, struct client *client, tyd_reader *reader) {
    for (actor_name name; tyd_read_text(reader, name.text, sizeof name.text)[0];) {
        const struct actor_type *type = catalog_find_type(shard->catalog, name.text);
        uint64_t actor = tyd_read_u64(reader);
        tyd_bytes key = tyd_read_bytes(reader, tyd_read_u16(reader));
        if (type && type->def.route == TYD_PER_CLIENT && !type->def.starts_at_login)
            TYD_TRY(routes_spawn(shard->gateway, client, type));
        if (type && type->def.route == TYD_BOUND)
            TYD_TRY(unpacking_bind(shard, client_id(shard->gateway, client), name.text, actor, key,
                                   TYD_NO_BODY));
    }
    while (reader->left > 0 && reader->status == TYD_OK) {
        uint16_t kind = tyd_read_u16(reader);
        TYD_TRY(
            groups_add_member(shard->gateway, client, tyd_topic_of(kind, tyd_read_u64(reader))));
    }
    return reader->status;
}

/* A login that has come since the offer was made has the account, and keeps it. */
static bool has_lost_account(const struct shard *shard, const offer_head *head, uint64_t former) {
    const struct admission *admission = shard->gateway->admission;
    uint64_t holder = admission->has_accounts
                          ? names_find(&admission->accounts, head->login.account.text).bits
                          : 0;
    return holder && holder != former;
}

static struct client *make_client(struct shard *shard, const offer_head *head) {
    struct admission *admission = shard->gateway->admission;
    if (head->listener >= admission->listeners.count || is_draining(shard) ||
        shard->phase != PHASE_RUNNING ||
        atomic_load(&admission->clients) >= admission->client_limit)
        return NULL;
    struct session *session = calloc(1, sizeof *session);
    if (!session) return NULL;
    *session = (struct session){.attempt = head->attempt,
                                .has_moved = true,
                                .has_just_moved = true,
                                .version = head->version};
    memcpy(session->secret, head->secret, SECRET_SIZE);
    atomic_fetch_add(&admission->sessions, 1);
    struct client *client = client_create_absent(
        shard->gateway, session, (struct client_slot){head->peer, .listener = head->listener});
    if (client) client->frames_taken = head->frames_taken;
    return client;
}

/* The other listeners have the same host. */
static void write_address(const struct shard *shard, uint8_t listener, char *text, size_t room) {
    const char *first = shard->border->cluster->advertised, *colon = strrchr(first, ':');
    const endpoint *own = &shard->gateway->admission->listeners.items[listener].address;
    if (listener == 0 || !colon) {
        snprintf(text, room, "%s", first);
    } else {
        snprintf(text, room, "%.*s:%u", (int)(colon - first), first, endpoint_port(own));
    }
}

void moves_receive_offer(struct shard *shard, const parcel *offered) {
    tyd_reader reader = tyd_reader_of(offered->body);
    offer_head head;
    if (reader.left < sizeof head) return;
    memcpy(&head, tyd_read_bytes(&reader, sizeof head).data, sizeof head);
    parcel answer =
        parcel_of(PARCEL_MOVED, has_lost_account(shard, &head, offered->head.from), TYD_NO_BODY);
    answer.head.to = offered->head.from;
    struct client *client = answer.head.token ? NULL : make_client(shard, &head);
    char address[sizeof shard->border->cluster->advertised + sizeof ":65535"];
    if (client && take_routes(shard, client, &reader) == TYD_OK &&
        log_in(shard, client, &head) == TYD_OK) {
        write_address(shard, head.listener, address, sizeof address);
        answer.head.from = client_id(shard->gateway, client);
        answer.body = tyd_text(address);
    } else if (client) {
        client_end(shard->gateway, client, TYD_PARTED_LOST, TYD_OK);
    }
    outbox_put(shard, offered->head.node, &answer);
}

void moves_receive_answer(struct shard *shard, const parcel *answer) {
    struct gateway *gateway = shard->gateway;
    struct client *client = client_find(gateway, answer->head.to);
    if (!client || client->has_ended || client->move != IS_OFFERED ||
        client->next_node != answer->head.node)
        return;
    client->move = IS_TO_MOVE;
    if (answer->head.token) client_end(gateway, client, TYD_PARTED_REPLACED, TYD_OK);
    if (!answer->head.from) return; /* it is offered again */
    char room[2 * sizeof shard->border->cluster->advertised];
    tyd_writer goodbye = tyd_writer_of(room, sizeof room);
    tyd_write_u16(&goodbye, TYD_PARTED_MOVED);
    tyd_write_u16(&goodbye, TYD_OK);
    tyd_write_u64(&goodbye, answer->head.from);
    tyd_write_bytes(&goodbye, TYD_BODY(client->session->secret));
    tyd_write_u16(&goodbye, (uint16_t)answer->body.size);
    tyd_write_bytes(&goodbye, answer->body);
    if (client->connection && goodbye.size <= goodbye.room)
        connection_queue(&gateway->transport, client->connection,
                         (frame_header){(uint32_t)goodbye.size, .opcode = OPCODE_GOODBYE}, room);
    stay(shard, client);
    counter_add(&shard->metrics.clients_moved, 1);
    client_end(gateway, client, TYD_PARTED_MOVED, TYD_OK);
}

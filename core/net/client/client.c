/* A client's life: its first frame, its login, its drops and resumes, and its end. */
#include "net/client/client.h"

#include <tickyard/body.h>

#include "event/events.h"
#include "net/client/dropped.h"
#include "net/client/groups.h"
#include "net/client/login_actors.h"
#include "net/client/routes.h"
#include "net/client/session.h"
#include "scheduler/delivery.h"

_Static_assert(ENDPOINT_TEXT_SIZE <= sizeof((tyd_client_info){0}).address, "an address fits");

tyd_client_info client_info(const struct gateway *gateway, const struct client *client) {
    tyd_client_info info = {{client_id(gateway, client)},
                            .parting = (uint16_t)client->parting,
                            .is_logged_in = client->is_logged_in,
                            .is_websocket = client->is_websocket,
                            .can_resume = client->session != NULL,
                            .is_encrypted = client->is_encrypted,
                            .listener = client->slot.listener,
                            .is_loopback = endpoint_is_loopback(&client->slot.peer),
                            .has_moved = client->session && client->session->has_moved,
                            .network = endpoint_network(&client->slot.peer)};
    endpoint_format(&client->slot.peer, info.address);
    if (!client->login) return info;
    memcpy(info.account, client->login->account.text, sizeof info.account);
    memcpy(info.name, client->login->name, sizeof info.name);
    return info;
}

static void announce(struct gateway *gateway, const struct client *client, uint16_t event) {
    if (!event_is_heard(gateway->shard, event)) return;
    tyd_client_info info = client_info(gateway, client);
    info.event = event;
    events_publish(gateway->shard, tyd_topic_of(event, info.client.bits), TYD_BODY(info));
    events_publish(gateway->shard, tyd_topic_of(event, 0), TYD_BODY(info));
}

static void attach(struct client *client, struct connection *connection) {
    client->connection = connection;
    client->is_websocket = connection->protocol == PROTOCOL_WEBSOCKET;
    client->is_encrypted = connection->tls != NULL;
    client->parting = TYD_NOT_PARTED;
    client->slot = connection->slot;
    connection->slot = (struct client_slot){0};
    connection->credit = &client->credit;
    connection->owes_goodbye = client->session != NULL;
    connection_end_handshake(connection);
}

static struct client *add(struct gateway *gateway, struct session *session) {
    uint32_t index;
    bool has_index =
        registry_can_reuse(&gateway->clients) || gateway->clients.highest + 1 < ID_INDEXES;
    struct client *client = has_index ? registry_add(&gateway->clients, &index) : NULL;
    if (!client) {
        session_free(gateway, session);
        return NULL;
    }
    *client = (struct client){client->generation, index, .session = session};
    if (session) session->client = client;
    list_init(&client->memberships);
    return client;
}

static void welcome(struct gateway *gateway, struct client *client) {
    if (gateway->shard->catalog->has_login_gate)
        gateway_wait(gateway, &client->login_wait, WAIT_LOGIN);
    atomic_fetch_add(&gateway->admission->clients, 1);
    announce(gateway, client, TYD_CLIENT_CONNECTED);
}

bool client_create(struct gateway *gateway, struct connection *connection,
                   struct session *session) {
    struct client *client = add(gateway, session);
    if (!client) {
        connection_abort(&gateway->transport, connection, TYD_PARTED_LOST);
        return false;
    }
    attach(client, connection);
    welcome(gateway, client);
    clients_make_room(gateway, true);
    return true;
}

struct client *client_create_absent(struct gateway *gateway, struct session *session,
                                    struct client_slot slot) {
    struct client *client = add(gateway, session);
    if (!client) return NULL;
    client->slot = slot;
    client->parting = TYD_PARTED_MOVED;
    if (!dropped_add(gateway, client)) {
        session_free(gateway, session);
        registry_remove(&gateway->clients, client, client->index);
        return NULL;
    }
    welcome(gateway, client);
    return client;
}

/* One that has said no hello expects no goodbye, but a player should know of a kick. */
static void dismiss(struct gateway *gateway, const struct client *client, tyd_parting parting,
                    tyd_status why) {
    if (parting == TYD_PARTED_MOVED) {
        /* It has had its goodbye, which says where to. */
    } else if (client->session || parting == TYD_PARTED_KICKED || parting == TYD_PARTED_REPLACED) {
        uint8_t body[4];
        tyd_writer writer = tyd_writer_of(body, sizeof body);
        tyd_write_u16(&writer, (uint16_t)parting);
        tyd_write_u16(&writer, status_on_wire(why));
        connection_queue(&gateway->transport, client->connection,
                         (frame_header){sizeof body, .opcode = OPCODE_GOODBYE}, body);
    }
    connection_leave(&gateway->transport, client->connection, parting);
}

void client_reconnect(struct gateway *gateway, struct client *client,
                      struct connection *connection) {
    slot_succeed(gateway->admission, &connection->slot, &client->slot);
    if (client->connection) {
        dismiss(gateway, client, TYD_PARTED_REPLACED, TYD_OK);
        client->connection->slot = client->slot;
        client->connection->credit = NULL;
    } else {
        slot_free(gateway->admission, &client->slot);
        dropped_remove(gateway, client);
    }
    attach(client, connection);
    counter_add(&gateway->shard->metrics.clients_resumed, 1);
    announce(gateway, client, TYD_CLIENT_RESUMED);
}

static void release_if_done(struct gateway *gateway, struct client *client) {
    if (LIKELY(client->connection) || client->credit.used > 0) return;
    slot_free(gateway->admission, &client->slot);
    if (client->has_ended) registry_remove(&gateway->clients, client, client->index);
}

void client_lose_connection(struct gateway *gateway, struct client *client) {
    tyd_parting parting = client->connection->parting;
    /* One that is slow has missed more than is ever kept. */
    if (client->has_ended || !client->session || gateway->transport.ignores_input ||
        parting == TYD_PARTED_SLOW || !dropped_add(gateway, client))
        client_end(gateway, client, parting, TYD_OK);
    client->connection->credit = NULL;
    client->connection = NULL;
    if (!client->has_ended) {
        client->parting = parting;
        announce(gateway, client, TYD_CLIENT_DROPPED);
    }
    release_if_done(gateway, client);
}

static void give_up_account(struct gateway *gateway, struct client *client) {
    if (client->login)
        names_give_up(&gateway->admission->accounts, &client->login->account,
                      client_id(gateway, client));
    free(client->login);
    client->login = NULL;
}

bool client_has_account(const struct client *client, const struct login *login) {
    return client->login && login && strcmp(login->account.text, client->login->account.text) == 0;
}

void client_log_in(struct gateway *gateway, struct client *client, struct login *login) {
    bool is_new =
        login || client->login ? !client_has_account(client, login) : !client->is_logged_in;
    if (is_new) give_up_account(gateway, client);
    free(client->login);
    client->login = login;
    client->is_logged_in = true;
    waiter_stop(&client->login_wait);
    announce(gateway, client, TYD_CLIENT_LOGGED_IN);
    if (is_new) login_actors_start(gateway, client);
}

void client_free_parts(struct gateway *gateway, struct client *client) {
    give_up_account(gateway, client);
    session_free(gateway, client->session);
    free(client->actors);
    client->session = NULL;
    if (client->connection) client->connection->owes_goodbye = false;
    client->actors = NULL;
    client->route_slots = 0;
}

void client_end(struct gateway *gateway, struct client *client, tyd_parting parting,
                tyd_status why) {
    if (client->has_ended) return;
    metrics *counts = &gateway->shard->metrics;
    client->has_ended = true;
    client->parting = parting;
    counter_add(&counts->clients_kicked,
                parting == TYD_PARTED_KICKED || parting == TYD_PARTED_REPLACED);
    if (client->connection) {
        dismiss(gateway, client, parting, why);
    } else {
        dropped_remove(gateway, client);
    }
    atomic_fetch_sub(&gateway->admission->clients, 1);
    announce(gateway, client, TYD_CLIENT_DISCONNECTED);
    routes_forget(gateway, client);
    groups_leave_all(gateway, client);
    waiter_stop(&client->login_wait);
    client_free_parts(gateway, client);
    release_if_done(gateway, client);
}

void client_return_credit(struct gateway *gateway, struct client *client, uint32_t credit) {
    CHECK(credit <= client->credit.used);
    client->credit.used -= credit;
    release_if_done(gateway, client);
}

static void ask_for_room(struct shard *shard) {
    uint32_t chosen = shard->core;
    uint64_t most = 0;
    for (uint32_t core = 0; core < shard->shared->core_count; core++) {
        uint64_t away = counter_get(&shard->shared->shards[core]->metrics.clients_away);
        if (core != shard->core && away > most) {
            most = away;
            chosen = core;
        }
    }
    struct envelope *order =
        most ? envelope_new(shard, KIND_MAKE_ROOM, core_id(shard, chosen)) : NULL;
    if (order) dispatch(shard, order);
}

void clients_make_room(struct gateway *gateway, bool may_ask) {
    while (atomic_load(&gateway->admission->clients) > gateway->admission->client_limit) {
        const struct session *first =
            LIST_FIRST(&gateway->timeouts[WAIT_AWAY].waiters, struct session, absence.link);
        if (!first) {
            if (may_ask) ask_for_room(gateway->shard);
            return;
        }
        counter_add(&gateway->shard->metrics.limit_clients, 1);
        client_end(gateway, first->client, first->client->parting, TYD_OK);
    }
}

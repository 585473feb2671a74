/* Hears the transport's events, and ends the clients whose time is up. */
#include "net/client/gateway.h"

#include "net/client/client.h"
#include "net/client/routes.h"
#include "net/client/session_frames.h"
#include "net/transport/transport.h"

static struct gateway *gateway_of(struct transport *transport) {
    return CONTAINER_OF(transport, struct gateway, transport);
}

static bool take_frame(struct transport *transport, struct connection *connection,
                       frame_header header, const char *body) {
    struct gateway *self = gateway_of(transport);
    if (UNLIKELY(opcode_is_for_session(header.opcode)))
        return session_take_frame(self, connection, header, body);
    if (UNLIKELY(!client_of(connection)) && !client_create(self, connection, NULL)) return false;
    struct client *client = client_of(connection);
    if (!routes_take_frame(self, client, header, body)) return false;
    client->frames_taken++;
    return true;
}

static void end_client(struct transport *transport, struct connection *connection,
                       tyd_parting parting) {
    client_end(gateway_of(transport), client_of(connection), parting, TYD_OK);
}

static void lose(struct transport *transport, struct connection *connection) {
    client_lose_connection(gateway_of(transport), client_of(connection));
}

static void end_stranger(struct transport *transport, struct waiter *waiter) {
    if (!transport->shard->catalog->has_login_gate) return; /* a reload has taken it away */
    counter_add(&transport->shard->metrics.limit_login_timeout, 1);
    client_end(gateway_of(transport), CONTAINER_OF(waiter, struct client, login_wait),
               TYD_PARTED_NO_LOGIN, TYD_OK);
}

static void give_up_on(struct transport *transport, struct waiter *absence) {
    struct client *client = CONTAINER_OF(absence, struct session, absence)->client;
    client_end(gateway_of(transport), client, client->parting, TYD_OK);
}

static void end_absence(struct transport *transport, struct waiter *waiter) {
    counter_add(&transport->shard->metrics.limit_resume_timeout, 1);
    give_up_on(transport, waiter);
}

static void end_hopeless(struct transport *transport, struct waiter *waiter) {
    counter_add(&transport->shard->metrics.limit_resume_bytes, 1);
    give_up_on(transport, waiter);
}

static void end_evicted(struct transport *transport, struct waiter *waiter) {
    counter_add(&transport->shard->metrics.limit_dropped_bytes, 1);
    give_up_on(transport, waiter);
}

void gateway_init(struct gateway *self, struct shard *shard, struct admission *admission) {
    static const struct transport_events events = {take_frame, end_client, lose};
    const tyd_limits *limits = shard_limits(shard);
    *self = (struct gateway){
        shard,
        admission,
        .owners.item_size = sizeof(struct owner),
        .timeouts =
            {
                [WAIT_LOGIN] = {.timeout = limits->login_timeout, end_stranger},
                [WAIT_AWAY] = {.timeout = limits->resume_timeout, end_absence},
                [WAIT_HOPELESS] = {.timeout = 0, end_hopeless},
                [WAIT_EVICTED] = {.timeout = 0, end_evicted},
            },
    };
    transport_init(&self->transport, shard, admission, &events);
    transport_add_queues(&self->transport, self->timeouts, CLIENT_WAITS);
    registry_init(&self->clients, sizeof(struct client), ID_GENERATIONS);
    subscriber_table_init(&self->groups);
    list_init(&self->light_sessions);
    list_init(&self->heavy_sessions);
    shard->gateway = self;
}

void gateway_free(struct shard *shard) {
    struct gateway *self = shard->gateway;
    if (!self) return;
    REGISTRY_FOR_EACH (each, &self->clients, struct client) client_free_parts(self, each);
    transport_free(&self->transport);
    subscriber_table_free(&self->groups);
    registry_free(&self->clients);
    slab_free(&self->owners);
}

void gateway_flush(struct shard *shard) {
    transport_flush(&shard->gateway->transport);
}

tyd_time gateway_deadline(struct shard *shard) {
    return transport_deadline(&shard->gateway->transport);
}

void gateway_stop_input(struct gateway *self) {
    transport_stop_input(&self->transport);
    LIST_FOR_EACH (each, &self->timeouts[WAIT_AWAY].waiters, struct session, absence.link)
        client_end(self, each->client, TYD_PARTED_SHUTDOWN, TYD_OK);
}

bool gateway_is_idle(const struct shard *shard) {
    return shard->phase != PHASE_CLOSE_CLIENTS || counter_get(&shard->metrics.clients) == 0;
}

void gateway_validate(const struct shard *shard) {
    const struct gateway *self = shard->gateway;
    transport_validate(&self->transport);
    REGISTRY_FOR_EACH (each, &self->transport.connections, const struct connection)
        CHECK(!client_of(each) || client_of(each)->connection == each);

    uint64_t dropped = 0, dropped_bytes = 0, memberships = 0;
    REGISTRY_FOR_EACH (each, &self->clients, const struct client) {
        CHECK(each->connection ? client_of(each->connection) == each
                               : each->session || each->credit.used > 0);
        dropped += !each->connection && !each->has_ended;
        dropped_bytes += each->session ? each->session->counted_bytes : 0;
        memberships += list_length(&each->memberships);
    }
    CHECK(dropped == counter_get(&shard->metrics.clients_away));
    CHECK(dropped_bytes == counter_get(&shard->metrics.dropped_bytes));
    CHECK(memberships == counter_get(&shard->metrics.memberships));
}

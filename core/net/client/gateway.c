/* Hears the reactor's events for a core's connections, and goes over them once a step. */
#include "net/client/gateway.h"

#include "net/client/commands.h"
#include "net/client/session.h"
#include "net/transport/handshake.h"
#include "net/transport/input.h"

/* A throttled connection is looked at this often. */
#define THROTTLE_CHECK TYD_MS(5)

/* A visit's end comes along from core to core, so it fits no queue of equal waits, and is polled.
 */
#define HANDSHAKE_CHECK TYD_MS(250)

#define LINGER_MAX TYD_SEC(1)

static struct connection *connection_of(struct socket *socket) {
    return CONTAINER_OF(socket, struct connection, socket);
}

static void on_accepted(void *context, int fd) {
    struct gateway *gateway = context;
    acceptor_take(&gateway->acceptor, fd);
}

static void on_received(void *context, struct socket *socket, tyd_bytes bytes) {
    input_receive(context, connection_of(socket), bytes);
}

static void on_sent(void *context, struct socket *socket) {
    struct gateway *gateway = context;
    struct connection *connection = connection_of(socket);
    buffer_clear(&connection->sending, &gateway->shard->heap);
    if (buffer_size(&connection->output) > 0 || connection->has_finished ||
        connection->state != CONNECTION_OPEN) {
        connection_mark_dirty(gateway, connection);
    }
}

static void on_failed(void *context, struct socket *socket) {
    connection_abort(context, connection_of(socket), TYD_PARTED_LOST);
}

static void on_closed(void *context, struct socket *socket) {
    connection_conclude(context, connection_of(socket));
}

static const struct reactor_events events = {on_accepted, on_received, on_sent, on_failed,
                                             on_closed};

static struct connection *connection_waiting(struct waiter *waiter) {
    return CONTAINER_OF(waiter, struct connection, waiter);
}

static void end_idle(struct gateway *gateway, struct waiter *waiter) {
    counter_add(&gateway->shard->metrics.limit_idle_timeout, 1);
    connection_abort(gateway, connection_waiting(waiter), TYD_PARTED_SILENT);
}

static void end_unfinished(struct gateway *gateway, struct waiter *waiter) {
    counter_add(&gateway->shard->metrics.limit_frame_timeout, 1);
    connection_abort(gateway, connection_waiting(waiter), TYD_PARTED_SILENT);
}

static void end_throttle(struct gateway *gateway, struct waiter *waiter) {
    connection_mark_dirty(gateway, connection_waiting(waiter));
}

static void check_handshake(struct gateway *gateway, struct waiter *waiter) {
    const struct handshake_deadline *deadline =
        CONTAINER_OF(waiter, struct handshake_deadline, waiter);
    handshake_set_deadline(gateway, deadline->connection, deadline->end);
}

static void end_linger(struct gateway *gateway, struct waiter *waiter) {
    struct connection *connection = connection_waiting(waiter);
    connection_abort(gateway, connection, connection->parting);
}

static void end_stranger(struct gateway *gateway, struct waiter *waiter) {
    counter_add(&gateway->shard->metrics.limit_login_timeout, 1);
    client_end(gateway, CONTAINER_OF(waiter, struct client, login_wait), TYD_PARTED_NO_LOGIN,
               TYD_OK);
}

static void give_up_on(struct gateway *gateway, struct client *client) {
    client_end(gateway, client, client->parting, TYD_OK);
}

static void end_absence(struct gateway *gateway, struct waiter *waiter) {
    counter_add(&gateway->shard->metrics.limit_resume_timeout, 1);
    give_up_on(gateway, CONTAINER_OF(waiter, struct session, absence)->client);
}

static void end_hopeless(struct gateway *gateway, struct waiter *waiter) {
    counter_add(&gateway->shard->metrics.limit_resume_bytes, 1);
    give_up_on(gateway, CONTAINER_OF(waiter, struct session, absence)->client);
}

static void end_evicted(struct gateway *gateway, struct waiter *waiter) {
    counter_add(&gateway->shard->metrics.limit_dropped_bytes, 1);
    give_up_on(gateway, CONTAINER_OF(waiter, struct session, absence)->client);
}

void gateway_init(struct gateway *gateway, struct shard *shard, struct admission *admission) {
    const tyd_limits *limits = shard_limits(shard);
    *gateway = (struct gateway){
        shard,
        shard->reactor,
        admission,
        .timeouts =
            {
                [WAIT_IDLE] = {.timeout = limits->idle_timeout, end_idle},
                [WAIT_UNFINISHED] = {.timeout = limits->frame_timeout, end_unfinished},
                [WAIT_THROTTLED] = {.timeout = THROTTLE_CHECK, end_throttle},
                [WAIT_HANDSHAKE] = {.timeout = HANDSHAKE_CHECK, check_handshake},
                [WAIT_LINGER] = {.timeout = LINGER_MAX, end_linger},
                [WAIT_LOGIN] = {.timeout = limits->login_timeout, end_stranger},
                [WAIT_AWAY] = {.timeout = limits->resume_timeout, end_absence},
                [WAIT_HOPELESS] = {.timeout = 0, end_hopeless},
                [WAIT_EVICTED] = {.timeout = 0, end_evicted},
            },
        .next_check = TYD_FOREVER,
        .leave_by = TYD_FOREVER,
    };
    for (size_t i = 0; i < WAITS; i++) list_init(&gateway->timeouts[i].waiters);
    registry_init(&gateway->connections, sizeof(struct connection), 0);
    registry_init(&gateway->clients, sizeof(struct client), ID_GENERATIONS);
    subscriber_table_init(&gateway->groups);
    list_init(&gateway->dirty);
    list_init(&gateway->light_sessions);
    list_init(&gateway->heavy_sessions);
    acceptor_init(&gateway->acceptor, shard, admission);

    shard->reactor->events = &events;
    shard->reactor->context = shard->to_client_context = gateway;
    shard->to_client = client_commands_receive;
}

static void for_each_connection(struct gateway *gateway,
                                void (*visit)(struct gateway *, struct connection *)) {
    for (uint32_t index = 1; index <= gateway->connections.highest; index++) {
        struct connection *connection = registry_live(&gateway->connections, index);
        if (connection) visit(gateway, connection);
    }
}

static void discard_socket(struct gateway *gateway, struct connection *connection) {
    gateway->reactor->ops->discard(gateway->reactor, connection->socket.fd);
}

void gateway_destroy(struct gateway *gateway) {
    for_each_connection(gateway, discard_socket);
    gateway->reactor->ops->destroy(gateway->reactor);
    for_each_connection(gateway, connection_free);
    for (uint32_t index = 1; index <= gateway->clients.highest; index++) {
        struct client *client = registry_live(&gateway->clients, index);
        if (client) client_free_parts(gateway, client);
    }
    websocket_reader_free(gateway->spare_reader);
    subscriber_table_free(&gateway->groups);
    registry_free(&gateway->connections);
    registry_free(&gateway->clients);
}

void gateway_wait(struct gateway *gateway, struct waiter *waiter, wait_reason reason) {
    waiter_stop(waiter);
    waiter->queue = &gateway->timeouts[reason];
    waiter->deadline = time_after(shard_now(gateway->shard), waiter->queue->timeout);
    list_append(&waiter->queue->waiters, &waiter->link);
    gateway->next_check = MIN(gateway->next_check, waiter->deadline);
}

static void evict(struct gateway *gateway, struct connection *connection) {
    connection_abort(gateway, connection, TYD_PARTED_SHUTDOWN);
}

static void check_deadlines(struct gateway *gateway) {
    tyd_time now = shard_now(gateway->shard);
    gateway->next_check = gateway->leave_by > now ? gateway->leave_by : TYD_FOREVER;
    for (size_t i = 0; i < WAITS; i++) {
        tyd_time next = timeout_queue_expire(&gateway->timeouts[i], gateway, now);
        gateway->next_check = MIN(gateway->next_check, next);
    }
    if (gateway->leave_by <= now) for_each_connection(gateway, evict);
}

void gateway_flush(struct gateway *gateway) {
    gateway->has_written = false;
    /* Those that are dirty again wait for the next step. */
    for (size_t count = list_length(&gateway->dirty); count > 0; count--) {
        connection_flush(gateway, CONTAINER_OF(gateway->dirty.next, struct connection, dirty));
    }

    if (gateway->next_check <= shard_now(gateway->shard)) check_deadlines(gateway);
    acceptor_resume_if_due(&gateway->acceptor);
}

tyd_time gateway_deadline(const struct gateway *gateway) {
    if (!list_is_empty(&gateway->dirty)) return DO_NOT_WAIT;
    const metrics *counts = &gateway->shard->metrics;
    bool has_clients = counter_get(&counts->clients) + counter_get(&counts->clients_away) > 0;
    return MIN(has_clients ? gateway->next_check : TYD_FOREVER, gateway->acceptor.resume_at);
}

static void revisit(struct gateway *gateway, struct connection *connection) {
    if (connection->state == CONNECTION_OPEN || connection->state == CONNECTION_LINGERING)
        connection_mark_dirty(gateway, connection);
}

/* Input is still read, and dropped: closing a socket with some unread would reset it, and the
 * client could lose its last replies. */
void gateway_stop_input(struct gateway *gateway) {
    acceptor_close(&gateway->acceptor);
    gateway->ignores_input = true;
    for_each_connection(gateway, revisit);
    LIST_FOR_EACH (each, &gateway->timeouts[WAIT_AWAY].waiters, struct session, absence.link)
        client_end(gateway, each->client, TYD_PARTED_SHUTDOWN, TYD_OK);
}

void gateway_dismiss_clients(struct gateway *gateway, tyd_duration patience) {
    gateway->leave_by = time_after(shard_now(gateway->shard), patience);
    gateway->next_check = MIN(gateway->next_check, gateway->leave_by);
    for_each_connection(gateway, revisit);
}

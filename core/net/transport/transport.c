/* Hears the reactor's events for a core's connections, and goes over them once a step. */
#include "net/transport/transport.h"

#include "net/transport/flush.h"
#include "net/transport/handshake.h"
#include "net/transport/input.h"
#include "net/transport/tls_queue.h"
#include "net/transport/websocket.h"

/* A throttled connection is looked at this often. */
#define THROTTLE_CHECK TYD_MS(5)

/* A handshake's deadline comes along from core to core, so it fits no queue of equal waits, and is
 * polled. */
#define HANDSHAKE_CHECK TYD_MS(250)

#define LINGER_MAX TYD_SEC(1)

static struct connection *connection_of(struct socket *socket) {
    return CONTAINER_OF(socket, struct connection, socket);
}

static void on_accepted(void *context, struct socket *listener, int fd) {
    struct transport *transport = context;
    acceptor_take(&transport->acceptor, listener, fd);
}

static void on_received(void *context, struct socket *socket, tyd_bytes bytes) {
    input_receive(context, connection_of(socket), bytes);
}

static void on_sent(void *context, struct socket *socket) {
    struct transport *transport = context;
    struct connection *connection = connection_of(socket);
    buffer_clear(&connection->sending, &transport->shard->heap);
    bool has_output = buffer_size(&connection->output) > 0 ||
                      (connection->tls && buffer_size(&connection->tls->sealed) > 0);
    if (has_output || connection->has_finished || connection->state != CONNECTION_OPEN)
        connection_mark_dirty(transport, connection);
}

static void on_failed(void *context, struct socket *socket) {
    connection_abort(context, connection_of(socket), TYD_PARTED_LOST);
}

static void on_closed(void *context, struct socket *socket) {
    connection_conclude(context, connection_of(socket));
}

static const struct reactor_events reactor_events = {on_accepted, on_received, on_sent, on_failed,
                                                     on_closed};

static struct connection *connection_waiting(struct waiter *waiter) {
    return CONTAINER_OF(waiter, struct connection, waiter);
}

static void end_idle(struct transport *transport, struct waiter *waiter) {
    counter_add(&transport->shard->metrics.limit_idle_timeout, 1);
    connection_hang_up(transport, connection_waiting(waiter), TYD_PARTED_SILENT);
}

static void end_unfinished(struct transport *transport, struct waiter *waiter) {
    counter_add(&transport->shard->metrics.limit_frame_timeout, 1);
    connection_abort(transport, connection_waiting(waiter), TYD_PARTED_SILENT);
}

static void end_throttle(struct transport *transport, struct waiter *waiter) {
    connection_mark_dirty(transport, connection_waiting(waiter));
}

static void check_handshake(struct transport *transport, struct waiter *waiter) {
    const struct handshake_deadline *deadline =
        CONTAINER_OF(waiter, struct handshake_deadline, waiter);
    handshake_set_deadline(transport, deadline->connection, deadline->end);
}

static void end_linger(struct transport *transport, struct waiter *waiter) {
    struct connection *connection = connection_waiting(waiter);
    connection_abort(transport, connection, connection->parting);
}

void transport_add_queues(struct transport *self, struct timeout_queue *queues, size_t count) {
    struct timeout_queue *last = self->timeouts;
    while (last->next) last = last->next;
    for (struct timeout_queue *each = queues; each < queues + count; last = each++) {
        list_init(&each->waiters);
        if (each != last) last->next = each;
    }
}

void transport_init(struct transport *transport, struct shard *shard, struct admission *admission,
                    const struct transport_events *events) {
    const tyd_limits *limits = shard_limits(shard);
    *transport = (struct transport){
        shard,
        shard->reactor,
        admission,
        events,
        .timeouts =
            {
                [WAIT_IDLE] = {.timeout = limits->idle_timeout, end_idle},
                [WAIT_UNFINISHED] = {.timeout = limits->frame_timeout, end_unfinished},
                [WAIT_THROTTLED] = {.timeout = THROTTLE_CHECK, end_throttle},
                [WAIT_HANDSHAKE] = {.timeout = HANDSHAKE_CHECK, check_handshake},
                [WAIT_LINGER] = {.timeout = LINGER_MAX, end_linger},
            },
        .next_check = TYD_FOREVER,
        .leave_by = TYD_FOREVER,
    };
    transport_add_queues(transport, transport->timeouts, WAITS);
    registry_init(&transport->connections, sizeof(struct connection), 0);
    list_init(&transport->dirty);
    list_init(&transport->tls_queue.fresh);
    list_init(&transport->tls_queue.begun);
    acceptor_init(&transport->acceptor, shard, admission);
    shard->reactor->events = &reactor_events;
    shard->reactor->context = transport;
}

void transport_free(struct transport *transport) {
    REGISTRY_FOR_EACH (each, &transport->connections, struct connection)
        transport->reactor->ops->discard(transport->reactor, each->socket.fd);
    transport->reactor->ops->destroy(transport->reactor);
    REGISTRY_FOR_EACH (each, &transport->connections, struct connection)
        connection_free(transport, each);
    websocket_reader_free(transport->spare_reader);
    registry_free(&transport->connections);
}

static void check_deadlines(struct transport *transport) {
    tyd_time now = shard_now(transport->shard);
    transport->next_check = transport->leave_by > now ? transport->leave_by : TYD_FOREVER;
    for (struct timeout_queue *each = transport->timeouts; each; each = each->next) {
        tyd_time next = timeout_queue_expire(each, transport, now);
        transport->next_check = MIN(transport->next_check, next);
    }
    if (transport->leave_by > now) return;
    REGISTRY_FOR_EACH (each, &transport->connections, struct connection)
        connection_abort(transport, each, TYD_PARTED_SHUTDOWN);
}

void transport_flush(struct transport *transport) {
    transport->has_written = false;
    bool had_work = transport->shard->first_ready || !list_is_empty(&transport->dirty);
    /* Those that are dirty again wait for the next step. */
    for (size_t count = list_length(&transport->dirty); count > 0; count--)
        connection_flush(transport, CONTAINER_OF(transport->dirty.next, struct connection, dirty));

    /* Frames may come behind a handshake, and actors must run before their connection's flush. */
    if (UNLIKELY(!tls_queue_is_empty(&transport->tls_queue))) tls_queue_serve(transport, had_work);
    if (transport->next_check <= shard_now(transport->shard)) check_deadlines(transport);
    acceptor_resume_if_due(&transport->acceptor);
}

tyd_time transport_deadline(const struct transport *transport) {
    if (!list_is_empty(&transport->dirty) || !tls_queue_is_empty(&transport->tls_queue))
        return DO_NOT_WAIT;
    const metrics *counts = &transport->shard->metrics;
    bool has_clients = counter_get(&counts->clients) + counter_get(&counts->clients_away) > 0;
    return MIN(has_clients ? transport->next_check : TYD_FOREVER, transport->acceptor.resume_at);
}

static void revisit_all(struct transport *transport) {
    REGISTRY_FOR_EACH (each, &transport->connections, struct connection)
        if (each->state == CONNECTION_OPEN || each->state == CONNECTION_LINGERING)
            connection_mark_dirty(transport, each);
}

/* Input is still read, and dropped: closing a socket with some unread would reset it, and the
 * client could lose its last replies. */
void transport_stop_input(struct transport *transport) {
    acceptor_close(&transport->acceptor);
    transport->ignores_input = true;
    revisit_all(transport);
}

void transport_dismiss_all(struct transport *transport, tyd_duration patience) {
    transport->leave_by = time_after(shard_now(transport->shard), patience);
    transport->next_check = MIN(transport->next_check, transport->leave_by);
    revisit_all(transport);
}

void transport_validate(const struct transport *transport) {
    REGISTRY_FOR_EACH (each, &transport->connections, const struct connection) {
        CHECK(!each->credit || !each->deadline);
        CHECK(each->state != CONNECTION_ABORTED || !list_is_empty(&each->dirty));
    }
    CHECK(list_length(&transport->tls_queue.fresh) + list_length(&transport->tls_queue.begun) ==
          counter_get(&transport->shard->metrics.tls_handshakes_queued));
    CHECK(registry_count(&transport->connections) ==
          counter_get(&transport->shard->metrics.clients));
}

/* Hears the reactor's events for a core's clients, and goes over those clients once a step. */
#include "net/gateway.h"

#include "base/clock.h"
#include "net/input.h"
#include "net/routes.h"

static struct client *client_of(struct socket *socket) {
    return CONTAINER_OF(socket, struct client, socket);
}

static void on_accepted(void *context, int fd) {
    struct gateway *gateway = context;
    acceptor_take(&gateway->acceptor, fd);
}

static void on_received(void *context, struct socket *socket, tyd_bytes bytes) {
    input_receive(context, client_of(socket), bytes);
}

static void on_sent(void *context, struct socket *socket) {
    struct gateway *gateway = context;
    struct client *client = client_of(socket);
    buffer_clear(&client->sending, &gateway->shard->heap);
    if (buffer_size(&client->output) > 0 || client->has_finished || gateway->ignores_input) {
        client_mark_dirty(gateway, client);
    }
}

static void on_failed(void *context, struct socket *socket) {
    client_doom(context, client_of(socket), NULL);
}

static void on_closed(void *context, struct socket *socket) {
    client_free(context, client_of(socket));
}

static const struct reactor_events events = {on_accepted, on_received, on_sent, on_failed,
                                             on_closed};

static void patience_init(struct patience *patience, tyd_duration timeout, counter *hits) {
    *patience = (struct patience){.timeout = timeout, .hits = hits};
    list_init(&patience->clients);
}

void gateway_init(struct gateway *gateway, struct shard *shard, struct reactor *reactor) {
    *gateway = (struct gateway){
        .shard = shard,
        .reactor = reactor,
        .next_check = TYD_FOREVER,
        .leave_by = TYD_FOREVER,
    };
    registry_init(&gateway->clients, sizeof(struct client), ADDRESS_GENERATIONS);
    list_init(&gateway->dirty);
    const tyd_limits *limits = shard_limits(shard);
    patience_init(&gateway->idle, limits->idle_timeout, &shard->metrics.limit_idle_timeout);
    patience_init(&gateway->unfinished, limits->frame_timeout, &shard->metrics.limit_frame_timeout);
    acceptor_init(&gateway->acceptor, shard);

    reactor->events = &events;
    reactor->context = shard->to_client_context = gateway;
    shard->to_client = routes_take_envelope;
}

static void for_each_client(struct gateway *gateway,
                            void (*visit)(struct gateway *, struct client *)) {
    for (uint32_t index = 1; index <= gateway->clients.highest; index++) {
        struct client *client = registry_live(&gateway->clients, index);
        if (client && client->state != CLIENT_GONE) visit(gateway, client);
    }
}

static void discard_socket(struct gateway *gateway, struct client *client) {
    gateway->reactor->ops->discard(gateway->reactor, client->socket.fd);
}

void gateway_destroy(struct gateway *gateway) {
    for_each_client(gateway, discard_socket);
    gateway->reactor->ops->destroy(gateway->reactor);
    for_each_client(gateway, client_free);
    registry_free(&gateway->clients);
}

/* Dooms the clients that are out of time, and returns when the next will be. */
static tyd_time expire(struct gateway *gateway, struct patience *patience) {
    while (!list_is_empty(&patience->clients)) {
        struct client *client = CONTAINER_OF(patience->clients.next, struct client, waiting);
        tyd_time deadline = time_after(client->waiting_since, patience->timeout);
        if (deadline > shard_now(gateway->shard)) return deadline;
        list_remove(&client->waiting);
        client_doom(gateway, client, patience->hits);
    }
    return TYD_FOREVER;
}

static void evict(struct gateway *gateway, struct client *client) {
    client_doom(gateway, client, NULL);
}

static void check_deadlines(struct gateway *gateway) {
    tyd_time next_idle = expire(gateway, &gateway->idle);
    tyd_time next_unfinished = expire(gateway, &gateway->unfinished);
    gateway->next_check = MIN(next_idle, next_unfinished);
    if (gateway->leave_by <= shard_now(gateway->shard)) {
        for_each_client(gateway, evict);
    } else {
        gateway->next_check = MIN(gateway->next_check, gateway->leave_by);
    }
}

void gateway_flush(struct gateway *gateway) {
    gateway->has_written = false;
    /* Clients that are dirty again wait for the next step. */
    for (size_t count = list_length(&gateway->dirty); count > 0; count--) {
        client_flush(gateway, CONTAINER_OF(gateway->dirty.next, struct client, dirty));
    }

    if (gateway->next_check <= shard_now(gateway->shard)) check_deadlines(gateway);
    acceptor_resume_if_due(&gateway->acceptor);
}

tyd_time gateway_deadline(const struct gateway *gateway) {
    if (!list_is_empty(&gateway->dirty)) return DO_NOT_WAIT;
    bool has_clients = counter_get(&gateway->shard->metrics.clients) > 0;
    return MIN(has_clients ? gateway->next_check : TYD_FOREVER, gateway->acceptor.resume_at);
}

static void revisit(struct gateway *gateway, struct client *client) {
    if (client->state == CLIENT_OPEN) client_mark_dirty(gateway, client);
}

/* Input is still read, and dropped: closing a socket with some unread would reset it, and the
 * client could lose its last replies. */
void gateway_stop_input(struct gateway *gateway) {
    acceptor_close(&gateway->acceptor);
    gateway->ignores_input = true;
    for_each_client(gateway, revisit);
}

void gateway_dismiss_clients(struct gateway *gateway, tyd_duration patience) {
    gateway->leave_by = time_after(shard_now(gateway->shard), patience);
    gateway->next_check = MIN(gateway->next_check, gateway->leave_by);
    for_each_client(gateway, revisit);
}

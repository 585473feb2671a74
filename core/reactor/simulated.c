/* The simulated back end. It never sleeps: the simulator steps a core only once it would wake. */
#include "reactor/simulated.h"

#include "base/clock.h"
#include "common/array.h"

enum { READ_SIZE = 16384, CUT_ONE_IN = 4 };

static struct simulated_reactor *self_of(struct reactor *reactor) {
    return CONTAINER_OF(reactor, struct simulated_reactor, reactor);
}

static struct simulated_connection *connection_of(struct reactor *reactor, int fd) {
    return self_of(reactor)->world->connections[fd - 1];
}

/* Usually all of `size`, and sometimes less, though never nothing. */
static size_t maybe_cut(struct simulated_world *world, size_t size) {
    if (size == 0 || random_below(&world->random, CUT_ONE_IN) != 0) return size;
    return 1 + random_below(&world->random, size);
}

static bool can_read(const struct simulated_connection *connection) {
    return connection->socket->is_reading &&
           (buffer_size(&connection->to_server) > 0 || connection->client_has_finished);
}

static bool can_write(const struct simulated_connection *connection) {
    return connection->socket->unsent.size > 0 &&
           buffer_size(&connection->to_client) < SIMULATED_WINDOW;
}

void simulated_notify(struct simulated_connection *connection) {
    if (!connection->socket || !list_is_empty(&connection->active)) return;
    if (connection->client_has_reset || can_read(connection) || can_write(connection))
        list_append(&connection->reactor->active, &connection->active);
}

static io_result send_unsent(struct reactor *reactor, struct socket *socket) {
    struct simulated_world *world = self_of(reactor)->world;
    struct simulated_connection *connection = connection_of(reactor, socket->fd);
    size_t room = SIMULATED_WINDOW - buffer_size(&connection->to_client);
    tyd_bytes part = {socket->unsent.data, maybe_cut(world, MIN(room, socket->unsent.size))};
    if (connection->client_has_reset || !buffer_append(&connection->to_client, &world->heap, part))
        return IO_FAILED;
    socket->unsent =
        (tyd_bytes){(const char *)part.data + part.size, socket->unsent.size - part.size};
    simulated_notify(connection);
    return socket->unsent.size ? IO_PENDING : IO_DONE;
}

/* False if the connection has failed. */
static bool serve(struct simulated_reactor *self, struct simulated_connection *connection) {
    struct reactor *reactor = &self->reactor;
    struct socket *socket = connection->socket;
    if (connection->client_has_reset) return false;
    if (can_read(connection)) {
        tyd_bytes bytes = buffer_bytes(&connection->to_server);
        bytes.size = maybe_cut(self->world, MIN(bytes.size, (size_t)READ_SIZE));
        socket->is_reading = bytes.size > 0;
        reactor->events->received(reactor->context, socket, bytes);
        buffer_consume(&connection->to_server, &self->world->heap, bytes.size);
    }
    io_result result = can_write(connection) ? send_unsent(reactor, socket) : IO_PENDING;
    if (result == IO_DONE) reactor->events->sent(reactor->context, socket);
    simulated_notify(connection);
    return result != IO_FAILED;
}

static bool can_accept(const struct simulated_reactor *self) {
    return self->listener && self->world->accepted_count < self->world->connection_count;
}

static void dispatch(struct reactor *reactor) {
    struct simulated_reactor *self = self_of(reactor);
    while (can_accept(self))
        reactor->events->accepted(reactor->context, self->listener,
                                  (int)++self->world->accepted_count);
    /* Connections that become active again wait for the next step. */
    for (size_t count = list_length(&self->active); count > 0; count--) {
        struct simulated_connection *connection =
            CONTAINER_OF(self->active.next, struct simulated_connection, active);
        list_remove(&connection->active);
        if (!serve(self, connection)) reactor->events->failed(reactor->context, connection->socket);
    }
}

static tyd_wall_time wall_now(struct reactor *reactor) {
    const struct simulated_world *world = self_of(reactor)->world;
    return time_after(world->wall_offset, world->now);
}

static tyd_time now(struct reactor *reactor) {
    return self_of(reactor)->world->now;
}

static void wait_for_events(struct reactor *reactor, tyd_time deadline) {
    self_of(reactor)->is_woken = false;
}

static void wake(struct reactor *reactor) {
    self_of(reactor)->is_woken = true;
}

static void set_accepting(struct reactor *reactor, struct socket *listener, bool is_on) {
    self_of(reactor)->listener = is_on ? listener : NULL;
}

static void discard(struct reactor *reactor, int fd) {
    struct simulated_world *world = self_of(reactor)->world;
    if (fd != SIMULATED_LISTENER) {
        connection_of(reactor, fd)->server_has_closed = true;
        return;
    }
    world->is_refusing = true;
    while (world->accepted_count < world->connection_count)
        world->connections[world->accepted_count++]->server_has_closed = true;
}

static endpoint peer_of(struct reactor *reactor, int fd) {
    return (endpoint){.v4 = {AF_INET, htons((uint16_t)fd), .sin_addr = {htonl(INADDR_LOOPBACK)}}};
}

static void set_reading(struct reactor *reactor, struct socket *socket, bool is_on) {
    socket->is_reading = is_on;
    simulated_notify(connection_of(reactor, socket->fd));
}

static bool attach(struct reactor *reactor, struct socket *socket) {
    struct simulated_connection *connection = connection_of(reactor, socket->fd);
    connection->socket = socket;
    connection->reactor = self_of(reactor);
    set_reading(reactor, socket, true);
    return true;
}

/* A pretend client answers in kind at once. */
static void finish(struct reactor *reactor, struct socket *socket) {
    struct simulated_connection *connection = connection_of(reactor, socket->fd);
    connection->server_has_closed = connection->client_has_finished = true;
    simulated_notify(connection);
}

static io_result close_socket(struct reactor *reactor, struct socket *socket, close_manner manner) {
    struct simulated_connection *connection = connection_of(reactor, socket->fd);
    list_remove(&connection->active);
    connection->socket = NULL;
    if (manner == CLOSE_NOTHING) return IO_DONE;
    connection->server_has_closed = true;
    heap *memory = &self_of(reactor)->world->heap;
    /* With input unread it is a reset, which at worst costs the client all that it has not read. */
    if (buffer_size(&connection->to_server) > 0) buffer_clear(&connection->to_client, memory);
    buffer_clear(&connection->to_server, memory);
    return IO_DONE;
}

/* The simulator owns the memory. */
static void destroy(struct reactor *reactor) {}

static const struct reactor_ops simulated_ops = {
    .name = "simulated",
    .now = now,
    .wall_now = wall_now,
    .wait = wait_for_events,
    .dispatch = dispatch,
    .wake = wake,
    .accept = set_accepting,
    .discard = discard,
    .peer = peer_of,
    .attach = attach,
    .read = set_reading,
    .send = send_unsent,
    .finish = finish,
    .close = close_socket,
    .destroy = destroy,
};

void simulated_reactor_init(struct simulated_reactor *self, struct simulated_world *world) {
    *self = (struct simulated_reactor){.reactor.ops = &simulated_ops, .world = world};
    list_init(&self->active);
}

bool simulated_reactor_has_events(const struct simulated_reactor *self) {
    return self->is_woken || can_accept(self) || !list_is_empty(&self->active);
}

struct simulated_connection *simulated_connect(struct simulated_world *world) {
    size_t count = world->connection_count;
    if (!ARRAY_EXTEND(world->connections, count)) return NULL;
    struct simulated_connection *connection = calloc(1, sizeof *connection);
    if (!connection) return NULL;
    list_init(&connection->active);
    connection->fd = (int)++world->connection_count;
    connection->server_has_closed = world->is_refusing;
    world->connections[count] = connection;
    return connection;
}

void simulated_world_free(struct simulated_world *world) {
    for (size_t i = 0; i < world->connection_count; i++) {
        buffer_clear(&world->connections[i]->to_server, &world->heap);
        buffer_clear(&world->connections[i]->to_client, &world->heap);
        free(world->connections[i]);
    }
    free(world->connections);
    heap_free(&world->heap);
}

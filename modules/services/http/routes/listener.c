/* Accepts connections, and polls them all on one thread. */
#include "routes/listener.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "names.h"
#include "routes/connection.h"

/* How often deadlines are looked at and figures posted, while there are any. */
enum { TICK_MS = 100 };

/* While the listener is full, one that has taken this long over its request gives way to a new. */
#define DAWDLE TYD_SEC(1)

enum { POLL_DOORBELL, POLL_SOCKET, POLL_CONNECTIONS };

struct http_listener {
    http_port port;
    int socket;
    tyd_time accepts_from;
    http_connection *open; /* oldest first */
    size_t count, capacity;
    struct pollfd *polled;
    uint64_t last_id;
    int64_t reported_count;
    tyd_time reported_at;
};

static void take_replies(struct http_listener *self) {
    for (struct errand *each = own_thread_take(&self->port.thread), *next; each; each = next) {
        next = each->next;
        struct http_reply *reply = (struct http_reply *)each;
        http_connection *asker = self->open, *end = asker + self->count;
        while (asker < end && asker->id != reply->connection) asker++;
        if (asker < end && asker->stage == STAGE_HANDLING) {
            http_connection_answer(asker, &self->port, reply);
        } else {
            http_reply_free(reply);
        }
    }
}

static void sweep(struct http_listener *self) {
    size_t kept = 0;
    for (size_t i = 0; i < self->count; i++) {
        if (self->open[i].stage != STAGE_CLOSED) self->open[kept++] = self->open[i];
    }
    self->count = kept;
}

static http_connection *find_dawdler(struct http_listener *self) {
    for (http_connection *each = self->open; each < self->open + self->count; each++) {
        if (each->stage == STAGE_READING && self->port.now - each->since >= DAWDLE) return each;
    }
    return NULL;
}

static bool has_room(struct http_listener *self) {
    return self->port.now >= self->accepts_from &&
           (self->count < self->capacity || find_dawdler(self));
}

static bool accept_one(struct http_listener *self) {
    http_address peer = {.v6 = {0}};
    int fd =
        accept4(self->socket, &peer.any, &(socklen_t){sizeof peer}, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (fd < 0) {
        /* With no descriptor to be had, the socket would stay ready for ever. */
        if (errno != EAGAIN) self->accepts_from = self->port.now + TYD_MS(TICK_MS);
        return false;
    }
    if (self->count == self->capacity) {
        http_connection_close(find_dawdler(self));
        self->port.dropped++;
        sweep(self);
    }
    http_connection *added = &self->open[self->count++];
    *added = (http_connection){++self->last_id, fd, STAGE_READING, .since = self->port.now};
    http_address_write(&peer, added->address);
    http_reader_init(&added->reader, self->port.body_max);
    return true;
}

static bool has_news(const struct http_listener *self) {
    return self->port.dropped > 0 || (int64_t)self->count != self->reported_count;
}

static void report(struct http_listener *self) {
    http_port *port = &self->port;
    if (!has_news(self) || port->now - self->reported_at < TYD_MS(TICK_MS)) return;
    self->reported_at = port->now;
    http_figures figures = {(int64_t)self->count, port->dropped};
    if (tyd_post(port->thread.runtime, port->thread.service, OP_FIGURES, TYD_BODY(figures))) return;
    self->reported_count = figures.connections;
    port->dropped = 0;
}

static void await_events(struct http_listener *self) {
    bool accepts = has_room(self);
    self->polled[POLL_DOORBELL] = (struct pollfd){self->port.thread.doorbell, POLLIN, 0};
    self->polled[POLL_SOCKET] = (struct pollfd){accepts ? self->socket : -1, POLLIN, 0};
    for (size_t i = 0; i < self->count; i++) {
        short events = http_connection_events(&self->open[i]);
        self->polled[POLL_CONNECTIONS + i] =
            (struct pollfd){events ? self->open[i].fd : -1, events, 0};
    }
    bool is_idle = accepts && self->count == 0 && !has_news(self);
    poll(self->polled, POLL_CONNECTIONS + self->count, is_idle ? -1 : TICK_MS);
    self->port.now = own_thread_now();
}

static void *run(void *argument) {
    struct http_listener *self = argument;
    while (!atomic_load(&self->port.thread.is_stopping)) {
        await_events(self);
        for (size_t i = 0; i < self->count; i++)
            http_connection_serve(&self->open[i], &self->port,
                                  self->polled[POLL_CONNECTIONS + i].revents);
        take_replies(self);
        sweep(self);
        while (self->polled[POLL_SOCKET].revents && has_room(self) && accept_one(self)) continue;
        report(self);
    }
    take_replies(self);
    for (size_t i = 0; i < self->count; i++) http_connection_close(&self->open[i]);
    return NULL;
}

static bool open_socket(struct http_listener *self, tyd_ctx *ctx) {
    const char *given = tyd_setting_text(ctx, "listen");
    http_address address;
    socklen_t size = sizeof address;
    http_address_read(given, &address);
    self->socket = socket(address.any.sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (self->socket < 0 ||
        setsockopt(self->socket, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) != 0 ||
        bind(self->socket, &address.any, size) != 0 || listen(self->socket, SOMAXCONN) != 0 ||
        getsockname(self->socket, &address.any, &size) != 0) {
        tyd_log(ctx, TYD_LOG_ERROR, "can't listen on %s: %s", given, strerrordesc_np(errno));
        return false;
    }
    tyd_log(ctx, TYD_LOG_INFO, "routes are at http://%s",
            http_address_write(&address, (char[HTTP_ADDRESS_SIZE]){0}));
    return true;
}

static void discard(struct http_listener *self) {
    if (self->socket >= 0) close(self->socket);
    free(self->open);
    free(self->polled);
    free(self);
}

struct http_listener *http_listener_start(tyd_ctx *ctx) {
    struct http_listener *self = calloc(1, sizeof *self);
    if (!self) return NULL;
    self->socket = -1;
    self->port.body_max = (size_t)tyd_setting_integer(ctx, "request_bytes");
    self->port.timeout = TYD_MS(tyd_setting_integer(ctx, "transfer_timeout_ms"));
    self->capacity = (size_t)tyd_setting_integer(ctx, "connections");
    self->open = calloc(self->capacity, sizeof *self->open);
    self->polled = calloc(POLL_CONNECTIONS + self->capacity, sizeof *self->polled);
    if (self->open && self->polled && open_socket(self, ctx) &&
        own_thread_start(&self->port.thread, ctx, "tyd-http-routes", run, self) == TYD_OK)
        return self;
    discard(self);
    return NULL;
}

void http_listener_answer(struct http_listener *self, uint64_t connection, uint32_t status,
                          const http_content *content) {
    struct http_reply *reply = http_reply_new(connection, status, content);
    if (reply) own_thread_give(&self->port.thread, &reply->errand);
}

void http_listener_stop(struct http_listener *self) {
    if (!self) return;
    own_thread_stop(&self->port.thread);
    discard(self);
}

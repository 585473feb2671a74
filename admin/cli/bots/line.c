/* Connects, reads and writes lines. */
#include "bots/line.h"

#include <errno.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "base/clock.h"
#include "bots/websocket.h"
#include "common/error.h"
#include "must.h"

enum { EVENTS_MAX = 256, READ_SIZE = 16384 };

static void hang_up(line *self) {
    close(self->fd);
    list_remove(&self->unsent);
    buffer_clear(&self->input, &self->board->heap);
    buffer_clear(&self->output, &self->board->heap);
    *self = (line){.board = self->board, .generation = self->generation + 1};
}

TYD_PRINTF(2, 3) static void fail(line *self, const char *format, ...) {
    tyd_error why;
    va_list values;
    va_start(values, format);
    vsnprintf(why.message, sizeof why.message, format, values);
    va_end(values);
    if (self->state != LINE_CLOSED) hang_up(self);
    self->board->def.on_failure(self, why.message);
}

static bool watch(line *self, int operation, bool awaits_room) {
    self->awaits_room = awaits_room;
    struct epoll_event event = {.events = EPOLLIN | (awaits_room ? EPOLLOUT : 0), .data.ptr = self};
    return epoll_ctl(self->board->epoll, operation, self->fd, &event) == 0;
}

void line_connect(line *self, switchboard *board) {
    const endpoint *server = &board->def.server;
    self->board = board;
    self->fd = socket(server->any.sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (self->fd < 0) {
        fail(self, "%s%s", strerror(errno), errno == EMFILE ? "; raise `ulimit -n`" : "");
        return;
    }
    self->state = LINE_CONNECTING;
    list_init(&self->unsent);
    setsockopt(self->fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    bool has_begun =
        connect(self->fd, &server->any, endpoint_size(server)) == 0 || errno == EINPROGRESS;
    if (!has_begun || !watch(self, EPOLL_CTL_ADD, true)) fail(self, "%s", strerror(errno));
}

static bool is_websocket(const line *self) {
    return self->board->def.transport == LINE_WEBSOCKET;
}

static char *extend(line *self, size_t size) {
    if (!self->awaits_room && list_is_empty(&self->unsent))
        list_append(&self->board->unsent, &self->unsent);
    return must_have(buffer_extend(&self->output, &self->board->heap, size));
}

/* `head` and `body` go as one WebSocket message of that kind, or bare over TCP. */
static void queue(line *self, websocket_kind kind, tyd_bytes head, tyd_bytes body) {
    size_t size = head.size + body.size;
    size_t wrapping = is_websocket(self) ? websocket_wrapping_size(size) : 0;
    char *room = extend(self, wrapping + size);
    memcpy(room + wrapping, head.data, head.size);
    if (body.size > 0) memcpy(room + wrapping + head.size, body.data, body.size);
    if (wrapping) websocket_wrap(room, kind, size, (uint32_t)random_next(&self->board->random));
}

static void queue_within_limit(line *self, websocket_kind kind, tyd_bytes head, tyd_bytes body) {
    if (buffer_size(&self->output) + head.size + body.size <= LINE_UNSENT_MAX) {
        queue(self, kind, head, body);
    } else {
        fail(self, "over %d bytes are waiting for the server to read them", LINE_UNSENT_MAX);
    }
}

void line_send(line *self, uint16_t opcode, uint32_t request, tyd_bytes body) {
    if (self->state != LINE_OPEN) return;
    char header[FRAME_HEADER_SIZE];
    frame_header_write(header, (frame_header){(uint32_t)body.size, opcode, TYD_OK, request});
    queue_within_limit(self, WEBSOCKET_BINARY, TYD_BODY(header), body);
}

/* False, with errno set, if the connection has failed. */
static bool write_some(line *self) {
    tyd_bytes bytes = buffer_bytes(&self->output);
    ssize_t sent = bytes.size > 0 ? send(self->fd, bytes.data, bytes.size, MSG_NOSIGNAL) : 0;
    if (sent > 0) buffer_consume(&self->output, &self->board->heap, (size_t)sent);
    return sent >= 0 || errno == EAGAIN;
}

static void flush(line *self) {
    list_remove(&self->unsent);
    bool is_sound = write_some(self), has_more = buffer_size(&self->output) > 0;
    if (is_sound && has_more != self->awaits_room) is_sound = watch(self, EPOLL_CTL_MOD, has_more);
    if (!is_sound) fail(self, "a connection broke: %s", strerror(errno));
}

void line_close(line *self) {
    if (self->state == LINE_CLOSED) return;
    if (self->state == LINE_OPEN) {
        uint16_t code = htobe16(WEBSOCKET_CLOSED_NORMALLY);
        if (is_websocket(self)) queue(self, WEBSOCKET_CLOSE, TYD_BODY(code), TYD_NO_BODY);
        write_some(self);
    }
    hang_up(self);
}

static void become_open(line *self) {
    self->state = LINE_OPEN;
    if (self->board->def.on_open) self->board->def.on_open(self);
}

static void finish_connecting(line *self) {
    int failure = 0;
    getsockopt(self->fd, SOL_SOCKET, SO_ERROR, &failure, &(socklen_t){sizeof failure});
    if (!failure && !watch(self, EPOLL_CTL_MOD, false)) failure = errno;
    if (failure) {
        fail(self, "%s", strerror(failure));
    } else if (is_websocket(self)) {
        char request[WEBSOCKET_REQUEST_SIZE];
        size_t size = websocket_write_request(request, &self->board->def.server);
        memcpy(extend(self, size), request, size);
        self->state = LINE_UPGRADING;
    } else {
        become_open(self);
    }
}

/* Each of these takes one thing from the start of `bytes`, and returns its size, or 0. */

static size_t take_upgrade(line *self, tyd_bytes bytes) {
    size_t size;
    tyd_error error;
    if (websocket_read_answer(bytes, &size, &error) != TYD_OK) {
        fail(self, "%s", error.message);
    } else if (size > 0) {
        become_open(self);
    }
    return size;
}

static size_t take_frame(line *self, tyd_bytes bytes) {
    if (bytes.size < FRAME_HEADER_SIZE) return 0;
    frame_header header = frame_header_read(bytes.data);
    if (header.body_size > LINE_BODY_MAX) {
        fail(self, "a reply claims a body of %u bytes; is that a game port?", header.body_size);
        return 0;
    }
    if (bytes.size - FRAME_HEADER_SIZE < header.body_size) return 0;
    tyd_bytes body = {(const char *)bytes.data + FRAME_HEADER_SIZE, header.body_size};
    self->board->def.on_frame(self, header, body);
    return FRAME_HEADER_SIZE + body.size;
}

static bool is_one_frame(tyd_bytes bytes) {
    return bytes.size >= FRAME_HEADER_SIZE &&
           frame_header_read(bytes.data).body_size == bytes.size - FRAME_HEADER_SIZE;
}

static size_t take_message(line *self, tyd_bytes bytes) {
    websocket_message message;
    tyd_error error;
    if (websocket_unwrap(bytes, FRAME_HEADER_SIZE + LINE_BODY_MAX, &message, &error) != TYD_OK) {
        fail(self, "%s", error.message);
    } else if (message.size == 0 || message.kind == WEBSOCKET_PONG) {
        return message.size;
    } else if (message.kind == WEBSOCKET_PING) {
        queue_within_limit(self, WEBSOCKET_PONG, message.payload, TYD_NO_BODY);
    } else if (is_one_frame(message.payload)) {
        take_frame(self, message.payload);
    } else {
        fail(self, "a WebSocket message is not one frame; is that a game port?");
    }
    return message.size;
}

static size_t take_next(line *self, tyd_bytes bytes) {
    if (self->state == LINE_UPGRADING) return take_upgrade(self, bytes);
    return is_websocket(self) ? take_message(self, bytes) : take_frame(self, bytes);
}

static void receive(line *self) {
    char bytes[READ_SIZE];
    ssize_t size = recv(self->fd, bytes, sizeof bytes, 0);
    if (size == 0) fail(self, "the server closed a connection");
    if (size < 0 && errno != EAGAIN) fail(self, "a connection broke: %s", strerror(errno));
    if (size <= 0) return;

    heap *source = &self->board->heap;
    memcpy(must_have(buffer_extend(&self->input, source, (size_t)size)), bytes, (size_t)size);
    for (uint32_t generation = self->generation; buffer_size(&self->input) > 0;) {
        size_t taken = take_next(self, buffer_bytes(&self->input));
        if (taken == 0 || self->generation != generation) return;
        buffer_consume(&self->input, source, taken);
    }
}

static void handle_event(line *self, uint32_t events) {
    uint32_t generation = self->generation;
    if (self->state == LINE_CONNECTING) {
        finish_connecting(self);
        return;
    }
    if (events & ~(uint32_t)EPOLLOUT) receive(self);
    if (events & EPOLLOUT && self->generation == generation) flush(self);
}

tyd_status switchboard_open(switchboard *self, const switchboard_def *def, int stop_fd,
                            tyd_error *error) {
    int epoll = epoll_create1(EPOLL_CLOEXEC);
    struct epoll_event stop = {.events = EPOLLIN | EPOLLONESHOT, .data.ptr = NULL};
    if (epoll < 0 || epoll_ctl(epoll, EPOLL_CTL_ADD, stop_fd, &stop) != 0) {
        error_write(error, "can't make an epoll: %s", strerror(errno));
        if (epoll >= 0) close(epoll);
        return TYD_FAILED;
    }
    *self = (switchboard){*def, .epoll = epoll, .random.state = (uint64_t)clock_monotonic()};
    list_init(&self->unsent);
    return TYD_OK;
}

void switchboard_close(switchboard *self) {
    close(self->epoll);
    heap_free(&self->heap);
}

static void flush_all(switchboard *self) {
    line *next;
    while ((next = LIST_FIRST(&self->unsent, line, unsent))) flush(next);
}

/* epoll_wait counts in milliseconds, which is too coarse to send at a steady rate. */
static int wait_for_events(switchboard *self, tyd_duration wait, struct epoll_event *events) {
    int whole_ms = (int)(MIN(MAX(wait, 0), TYD_SEC(1)) / TYD_MS(1));
    int count = epoll_wait(self->epoll, events, EVENTS_MAX, whole_ms);
    if (count != 0 || whole_ms > 0 || wait <= 0) return count;
    struct timespec rest = time_to_timespec(wait);
    if (ppoll(&(struct pollfd){self->epoll, .events = POLLIN}, 1, &rest, NULL) <= 0) return 0;
    return epoll_wait(self->epoll, events, EVENTS_MAX, 0);
}

void switchboard_serve(switchboard *self, tyd_duration wait) {
    flush_all(self);
    struct epoll_event events[EVENTS_MAX];
    uint32_t generations[EVENTS_MAX];
    int count = wait_for_events(self, wait, events);
    /* One line's callback may close another, whose event is then stale. */
    for (int i = 0; i < count; i++) {
        const line *ready = events[i].data.ptr;
        generations[i] = ready ? ready->generation : 0;
    }
    for (int i = 0; i < count; i++) {
        line *ready = events[i].data.ptr;
        if (!ready) self->is_stopped = true;
        if (ready && ready->generation == generations[i]) handle_event(ready, events[i].events);
        flush_all(self);
    }
}

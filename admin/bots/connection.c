/* Connects, reads and writes connections. */
#include "bots/connection.h"

#include <errno.h>
#include <inttypes.h>
#include <netinet/tcp.h>
#include <openssl/ssl.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <unistd.h>
#include <wslay/wslay.h>

#include "base/clock.h"
#include "bots/upgrade.h"
#include "common/error.h"
#include "support/must.h"

enum { EVENTS_MAX = 256, READ_SIZE = 16384 };

static void hang_up(bot_connection *self) {
    close(self->fd);
    wslay_event_context_free(self->websocket);
    tls_end(&self->tls, &self->group->heap);
    list_remove(&self->unsent);
    buffer_clear(&self->input, &self->group->heap);
    buffer_clear(&self->output, &self->group->heap);
    *self = (bot_connection){.group = self->group, .generation = self->generation + 1};
}

TYD_PRINTF(2, 3) static void fail(bot_connection *self, const char *format, ...) {
    tyd_error why;
    va_list values;
    va_start(values, format);
    vsnprintf(why.message, sizeof why.message, format, values);
    va_end(values);
    if (self->state != CONNECTION_CLOSED) hang_up(self);
    self->group->def.on_failure(self, why.message);
}

static bool watch(bot_connection *self, int operation, bool awaits_room) {
    self->awaits_room = awaits_room;
    struct epoll_event event = {.events = EPOLLIN | (awaits_room ? EPOLLOUT : 0), .data.ptr = self};
    return epoll_ctl(self->group->epoll, operation, self->fd, &event) == 0;
}

void connection_connect(bot_connection *self, connection_group *group) {
    connection_connect_to(self, group, &group->def.server);
}

void connection_connect_to(bot_connection *self, connection_group *group, const endpoint *server) {
    self->group = group;
    self->fd = socket(server->any.sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (self->fd < 0) {
        fail(self, "%s%s", strerror(errno), errno == EMFILE ? "; raise `ulimit -n`" : "");
        return;
    }
    self->state = CONNECTION_CONNECTING;
    list_init(&self->unsent);
    setsockopt(self->fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    bool has_begun =
        connect(self->fd, &server->any, endpoint_size(server)) == 0 || errno == EINPROGRESS;
    if (!has_begun || !watch(self, EPOLL_CTL_ADD, true)) fail(self, "%s", strerror(errno));
}

static bool is_websocket(const bot_connection *self) {
    return self->group->def.transport == CONNECTION_WEBSOCKET;
}

static void note_unsent(bot_connection *self) {
    if (!self->awaits_room && list_is_empty(&self->unsent))
        list_append(&self->group->unsent, &self->unsent);
}

static char *extend(bot_connection *self, size_t size) {
    note_unsent(self);
    return must_have(buffer_extend(&self->output, &self->group->heap, size));
}

static bool has_room_for(bot_connection *self, size_t size) {
    if (buffer_size(&self->output) + buffer_size(&self->tls.sealed) + size <= CONNECTION_UNSENT_MAX)
        return true;
    fail(self, "over %d bytes are waiting for the server to read them", CONNECTION_UNSENT_MAX);
    return false;
}

static ssize_t give_wrapped(wslay_event_context_ptr context, const uint8_t *bytes, size_t size,
                            int flags, void *self) {
    memcpy(extend(self, size), bytes, size);
    return (ssize_t)size;
}

static int draw_mask(wslay_event_context_ptr context, uint8_t *mask, size_t size, void *user) {
    bot_connection *self = user;
    memcpy(mask, &(uint64_t){random_next(&self->group->random)}, MIN(size, sizeof(uint64_t)));
    return 0;
}

void connection_send(bot_connection *self, uint16_t opcode, uint32_t request, tyd_bytes body) {
    size_t size = FRAME_HEADER_SIZE + body.size;
    if (self->state != CONNECTION_OPEN || !has_room_for(self, size)) return;
    char *frame = self->websocket ? must_allocate(size, 1) : extend(self, size);
    frame_header_write(frame, (frame_header){(uint32_t)body.size, opcode, TYD_OK, request});
    if (body.size > 0) memcpy(frame + FRAME_HEADER_SIZE, body.data, body.size);
    if (!self->websocket) return;
    wslay_event_queue_msg(self->websocket,
                          &(struct wslay_event_msg){WSLAY_BINARY_FRAME, (uint8_t *)frame, size});
    wslay_event_send(self->websocket);
    free(frame);
}

/* What the socket is to get next. */
static buffer *seal(bot_connection *self) {
    if (!self->tls.ssl) return &self->output;
    tls_write(&self->tls, &self->group->heap, buffer_bytes(&self->output));
    buffer_clear(&self->output, &self->group->heap);
    return &self->tls.sealed;
}

/* False, with errno set, if the connection has failed. */
static bool write_some(bot_connection *self) {
    buffer *next = seal(self);
    tyd_bytes bytes = buffer_bytes(next);
    ssize_t sent = bytes.size > 0 ? send(self->fd, bytes.data, bytes.size, MSG_NOSIGNAL) : 0;
    if (sent > 0) buffer_consume(next, &self->group->heap, (size_t)sent);
    return sent >= 0 || errno == EAGAIN;
}

static void flush(bot_connection *self) {
    list_remove(&self->unsent);
    bool is_sound = write_some(self), has_more = buffer_size(seal(self)) > 0;
    if (is_sound && has_more != self->awaits_room) is_sound = watch(self, EPOLL_CTL_MOD, has_more);
    if (!is_sound) fail(self, "a connection broke: %s", strerror(errno));
}

void connection_close(bot_connection *self) {
    if (self->state == CONNECTION_CLOSED) return;
    if (self->websocket) {
        wslay_event_queue_close(self->websocket, WSLAY_CODE_NORMAL_CLOSURE, NULL, 0);
        wslay_event_send(self->websocket);
    }
    seal(self);
    tls_close(&self->tls, &self->group->heap);
    if (self->state == CONNECTION_OPEN) write_some(self);
    hang_up(self);
}

static void become_open(bot_connection *self) {
    self->state = CONNECTION_OPEN;
    if (self->group->def.on_open) self->group->def.on_open(self);
}

static void begin_protocol(bot_connection *self) {
    if (!is_websocket(self)) {
        become_open(self);
        return;
    }
    char request[WEBSOCKET_REQUEST_SIZE];
    size_t size = websocket_write_request(request, &self->group->def.server);
    memcpy(extend(self, size), request, size);
    self->state = CONNECTION_UPGRADING;
}

static void shake(bot_connection *self, tyd_reader *source) {
    tls_shake(&self->tls, &self->group->heap, source);
    note_unsent(self);
    if (self->tls.is_established) begin_protocol(self);
}

static void finish_connecting(bot_connection *self) {
    int failure = 0;
    getsockopt(self->fd, SOL_SOCKET, SO_ERROR, &failure, &(socklen_t){sizeof failure});
    if (!failure && !watch(self, EPOLL_CTL_MOD, false)) failure = errno;
    if (failure) {
        fail(self, "%s", strerror(failure));
    } else if (self->group->tls) {
        self->state = CONNECTION_SECURING;
        tls_client_start(&self->tls, self->group->tls, &self->group->def.tls);
        shake(self, &(tyd_reader){0});
    } else {
        begin_protocol(self);
    }
}

/* From the start of `bytes`. Returns its size, or 0. */
static size_t take_frame(bot_connection *self, tyd_bytes bytes) {
    if (bytes.size < FRAME_HEADER_SIZE) return 0;
    frame_header header = frame_header_read(bytes.data);
    if (header.body_size > CONNECTION_BODY_MAX) {
        fail(self, "a reply claims a body of %u bytes; is that a game port?", header.body_size);
        return 0;
    }
    if (bytes.size - FRAME_HEADER_SIZE < header.body_size) return 0;
    tyd_bytes body = {(const char *)bytes.data + FRAME_HEADER_SIZE, header.body_size};
    self->group->def.on_frame(self, header, body);
    return FRAME_HEADER_SIZE + body.size;
}

static bool is_one_frame(tyd_bytes bytes) {
    return bytes.size >= FRAME_HEADER_SIZE &&
           frame_header_read(bytes.data).body_size == bytes.size - FRAME_HEADER_SIZE;
}

static ssize_t take_wrapped(wslay_event_context_ptr context, uint8_t *into, size_t room, int flags,
                            void *user) {
    connection_group *group = ((bot_connection *)user)->group;
    tyd_bytes part = tyd_read_bytes(&group->wrapped, MIN(room, group->wrapped.left));
    if (part.size == 0) wslay_event_set_error(context, WSLAY_ERR_WOULDBLOCK);
    if (part.size > 0) memcpy(into, part.data, part.size);
    return part.size > 0 ? (ssize_t)part.size : -1;
}

static void check_start(wslay_event_context_ptr context,
                        const struct wslay_event_on_frame_recv_start_arg *frame, void *user) {
    tyd_error *fault = &((bot_connection *)user)->group->fault;
    bool is_whole = frame->fin && frame->opcode != WSLAY_TEXT_FRAME;
    if (is_whole && frame->payload_length <= FRAME_HEADER_SIZE + CONNECTION_BODY_MAX) return;
    wslay_event_config_set_no_buffering(context, true); /* or it would make room for the claim */
    error_write(fault,
                "a WebSocket message starts with %02x %02x and claims %" PRIu64
                " bytes; is that a game port?",
                frame->fin << 7 | frame->opcode, (unsigned)MIN(frame->payload_length, 127),
                frame->payload_length);
}

static void keep_input(bot_connection *self, tyd_bytes bytes) {
    memcpy(must_have(buffer_extend(&self->input, &self->group->heap, bytes.size)), bytes.data,
           bytes.size);
}

/* A callback may close the connection, so frames wait in its input until wslay has returned. */
static void take_message(wslay_event_context_ptr context,
                         const struct wslay_event_on_msg_recv_arg *message, void *user) {
    bot_connection *self = user;
    tyd_error *fault = &self->group->fault;
    tyd_bytes payload = {message->msg, message->msg_length};
    if (fault->message[0]) return;
    if (message->opcode == WSLAY_CONNECTION_CLOSE) {
        tyd_reader reason = tyd_reader_of(payload);
        unsigned code = tyd_read_u16(&reason);
        error_write(fault, "the server closed a WebSocket with code %u (%.*s)", code,
                    quotable_size(reason.at, reason.left),
                    reason.left ? (const char *)reason.at : "");
    } else if (message->opcode == WSLAY_BINARY_FRAME && is_one_frame(payload)) {
        keep_input(self, payload);
    } else if (message->opcode == WSLAY_BINARY_FRAME) {
        error_write(fault, "a WebSocket message is not one frame; is that a game port?");
    }
}

static void take_frames(bot_connection *self) {
    for (uint32_t generation = self->generation; buffer_size(&self->input) > 0;) {
        size_t taken = take_frame(self, buffer_bytes(&self->input));
        if (taken == 0 || self->generation != generation) return;
        buffer_consume(&self->input, &self->group->heap, taken);
    }
}

static void unwrap(bot_connection *self, tyd_bytes bytes) {
    connection_group *group = self->group;
    group->wrapped = tyd_reader_of(bytes);
    group->fault.message[0] = '\0';
    bool is_sound =
        wslay_event_recv(self->websocket) == 0 && wslay_event_want_read(self->websocket);
    wslay_event_send(self->websocket); /* its pongs */
    uint32_t generation = self->generation;
    take_frames(self);
    if (self->generation != generation || !has_room_for(self, 0)) return;
    if (group->fault.message[0] || !is_sound)
        fail(self, "%s",
             group->fault.message[0] ? group->fault.message
                                     : "it breaks WebSocket's rules; is that a game port?");
}

static void take_upgrade(bot_connection *self) {
    static const struct wslay_event_callbacks callbacks = {
        take_wrapped, give_wrapped, draw_mask, check_start, .on_msg_recv_callback = take_message};
    size_t size;
    tyd_error error;
    if (websocket_read_answer(buffer_bytes(&self->input), &size, &error) != TYD_OK)
        fail(self, "%s", error.message);
    if (self->state != CONNECTION_UPGRADING || size == 0) return;
    wslay_event_context_client_init(&self->websocket, &callbacks, self);
    wslay_event_config_set_max_recv_msg_length(must_have(self->websocket), UINT64_MAX);

    heap *source = &self->group->heap;
    buffer rest = self->input;
    self->input = (buffer){0};
    buffer_consume(&rest, source, size);
    become_open(self);
    if (self->websocket) unwrap(self, buffer_bytes(&rest));
    buffer_clear(&rest, source);
}

static void take_bytes(bot_connection *self, tyd_bytes bytes) {
    if (self->websocket) {
        unwrap(self, bytes);
        return;
    }
    keep_input(self, bytes);
    (self->state == CONNECTION_UPGRADING ? take_upgrade : take_frames)(self);
}

static void take_records(bot_connection *self, tyd_bytes bytes) {
    uint32_t generation = self->generation;
    tyd_reader source = tyd_reader_of(bytes);
    if (self->state == CONNECTION_SECURING) shake(self, &source);
    char plain[TLS_RECORD_MAX];
    for (size_t size; self->generation == generation &&
                      (size = tls_read(&self->tls, &self->group->heap, &source, plain));)
        take_bytes(self, tyd_bytes_of(plain, size));
    if (self->generation != generation) return;
    if (self->tls.fault) {
        tyd_error why;
        tls_client_explain(&self->tls, &why);
        write_some(self); /* its alert, for the server's log */
        fail(self, "%s", why.message);
    } else if (self->tls.has_heard_close) {
        fail(self, "the server closed a connection");
    }
}

static void receive(bot_connection *self) {
    char bytes[READ_SIZE];
    ssize_t size = recv(self->fd, bytes, sizeof bytes, 0);
    if (size == 0)
        fail(self, "the server closed a connection%s",
             self->state == CONNECTION_SECURING ? "; does that port speak TLS?" : "");
    if (size < 0 && errno != EAGAIN) fail(self, "a connection broke: %s", strerror(errno));
    if (size <= 0) return;
    (self->tls.ssl ? take_records : take_bytes)(self, tyd_bytes_of(bytes, (size_t)size));
}

static void handle_event(bot_connection *self, uint32_t events) {
    uint32_t generation = self->generation;
    if (self->state == CONNECTION_CONNECTING) {
        finish_connecting(self);
        return;
    }
    if (events & ~(uint32_t)EPOLLOUT) receive(self);
    if (events & EPOLLOUT && self->generation == generation) flush(self);
}

tyd_status connection_group_open(connection_group *self, const connection_group_def *def,
                                 int stop_fd, tyd_error *error) {
    int epoll = epoll_create1(EPOLL_CLOEXEC);
    struct epoll_event stop = {.events = EPOLLIN | EPOLLONESHOT, .data.ptr = NULL};
    if (epoll < 0 || epoll_ctl(epoll, EPOLL_CTL_ADD, stop_fd, &stop) != 0) {
        error_write(error, "can't make an epoll: %s", strerror(errno));
        if (epoll >= 0) close(epoll);
        return TYD_FAILED;
    }
    *self = (connection_group){*def, .epoll = epoll, .random.state = (uint64_t)clock_monotonic()};
    list_init(&self->unsent);
    tyd_status status = def->tls.host[0] ? tls_client_open(&def->tls, &self->tls, error) : TYD_OK;
    if (status != TYD_OK) close(epoll);
    return status;
}

void connection_group_close(connection_group *self) {
    close(self->epoll);
    SSL_CTX_free(self->tls);
    heap_free(&self->heap);
}

static void flush_all(connection_group *self) {
    bot_connection *next;
    while ((next = LIST_FIRST(&self->unsent, bot_connection, unsent))) flush(next);
}

/* epoll_wait counts in milliseconds, which is too coarse to send at a steady rate. */
static int wait_for_events(connection_group *self, tyd_duration wait, struct epoll_event *events) {
    int whole_ms = (int)(MIN(MAX(wait, 0), TYD_SEC(1)) / TYD_MS(1));
    int count = epoll_wait(self->epoll, events, EVENTS_MAX, whole_ms);
    if (count != 0 || whole_ms > 0 || wait <= 0) return count;
    struct timespec rest = time_to_timespec(wait);
    if (ppoll(&(struct pollfd){self->epoll, .events = POLLIN}, 1, &rest, NULL) <= 0) return 0;
    return epoll_wait(self->epoll, events, EVENTS_MAX, 0);
}

void connection_group_serve(connection_group *self, tyd_duration wait) {
    flush_all(self);
    struct epoll_event events[EVENTS_MAX];
    uint32_t generations[EVENTS_MAX];
    int count = wait_for_events(self, wait, events);
    /* One connection's callback may close another, whose event is then stale. */
    for (int i = 0; i < count; i++) {
        const bot_connection *ready = events[i].data.ptr;
        generations[i] = ready ? ready->generation : 0;
    }
    for (int i = 0; i < count; i++) {
        bot_connection *ready = events[i].data.ptr;
        if (!ready) self->is_stopped = true;
        if (ready && ready->generation == generations[i]) handle_event(ready, events[i].events);
        flush_all(self);
    }
}

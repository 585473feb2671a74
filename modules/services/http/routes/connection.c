/* Takes a connection through its stages. */
#include "routes/connection.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "names.h"

/* Closing with bytes unread would reset the connection, and the peer might lose the response. */
#define LINGER TYD_SEC(1)

/* The service answers sooner, unless its memory has run out. */
#define HANDLING_MAX (TYD_MS(TIMEOUT_MS_MAX) + TYD_SEC(10))

enum { READ_SIZE = 32 << 10 };

struct http_reply *http_reply_new(uint64_t connection, uint32_t status,
                                  const http_content *content) {
    struct http_reply *self = http_content_has_failed(content) ? NULL : calloc(1, sizeof *self);
    if (!self) return NULL;
    self->connection = connection;
    http_buffer *bytes = &self->bytes;
    const char *phrase = http_status_str((enum http_status)status);
    http_buffer_print(bytes, "HTTP/1.1 %u %s\r\n", status, phrase[0] == '<' ? "" : phrase);
    const char *name = content->headers.texts.data;
    for (size_t i = 0; i < content->headers.count; i++) {
        const char *value = http_map_next(name);
        http_buffer_print(bytes, "%s: %s\r\n", name, value);
        name = http_map_next(value);
    }
    bool has_body = status != HTTP_STATUS_NO_CONTENT && status != HTTP_STATUS_NOT_MODIFIED;
    if (has_body) http_buffer_print(bytes, "content-length: %zu\r\n", content->body.size);
    http_buffer_print(bytes, "cache-control: no-store\r\nx-content-type-options: nosniff\r\n"
                             "connection: close\r\n\r\n");
    self->head_size = bytes->size;
    if (has_body) http_buffer_add(bytes, content->body.data, content->body.size);
    if (!bytes->has_failed) return self;
    http_reply_free(self);
    return NULL;
}

void http_reply_free(struct http_reply *self) {
    if (self) http_buffer_free(&self->bytes);
    free(self);
}

static void enter(http_connection *self, const http_port *port, stage next) {
    self->stage = next;
    self->since = port->now;
}

void http_connection_close(http_connection *self) {
    if (self->stage == STAGE_CLOSED) return;
    close(self->fd);
    http_reader_free(&self->reader);
    http_reply_free(self->reply);
    self->reply = NULL;
    self->stage = STAGE_CLOSED;
}

static bool must_wait(ssize_t done) {
    return done < 0 && (errno == EAGAIN || errno == EINTR);
}

static void write_some(http_connection *self, const http_port *port) {
    const http_buffer *bytes = &self->reply->bytes;
    ssize_t done =
        send(self->fd, bytes->data + self->written, bytes->size - self->written, MSG_NOSIGNAL);
    if (must_wait(done)) return;
    if (done < 0) {
        http_connection_close(self);
    } else if ((self->written += (size_t)done) == bytes->size) {
        shutdown(self->fd, SHUT_WR);
        enter(self, port, STAGE_LINGERING);
    }
}

void http_connection_answer(http_connection *self, http_port *port, struct http_reply *reply) {
    self->reply = reply;
    if (!reply) {
        http_connection_close(self);
        return;
    }
    if (self->reader.parser.method == HTTP_HEAD) http_buffer_cut(&reply->bytes, reply->head_size);
    enter(self, port, STAGE_WRITING);
    write_some(self, port);
}

static void refuse(http_connection *self, http_port *port, uint32_t status, const char *fault) {
    http_content content = {0};
    http_content_of_error(&content, fault);
    port->dropped++;
    http_connection_answer(self, port, http_reply_new(self->id, status, &content));
    http_content_free(&content);
}

static void hand_over(http_connection *self, http_port *port) {
    http_buffer body = {0};
    http_buffer_add(&body, &self->id, sizeof self->id);
    http_reader_pack(&self->reader, self->address, &body);
    http_reader_free(&self->reader);
    enter(self, port, STAGE_HANDLING);
    if (body.has_failed || tyd_post(port->thread.runtime, port->thread.service, OP_ARRIVED,
                                    http_buffer_bytes(&body)) != TYD_OK)
        refuse(self, port, HTTP_STATUS_SERVICE_UNAVAILABLE, "unavailable");
    http_buffer_free(&body);
}

static void read_some(http_connection *self, http_port *port) {
    static const char go_on[] = "HTTP/1.1 100 Continue\r\n\r\n";
    char bytes[READ_SIZE];
    ssize_t done = recv(self->fd, bytes, sizeof bytes, 0);
    if (must_wait(done)) return;
    if (done <= 0) http_connection_close(self);
    if (self->stage != STAGE_READING) return;

    http_reader *reader = &self->reader;
    bool had_head = reader->has_head;
    http_reader_feed(reader, tyd_bytes_of(bytes, (size_t)done));
    if (reader->refusal) {
        refuse(self, port, reader->refusal, reader->fault);
    } else if (reader->is_whole) {
        hand_over(self, port);
    } else if (!had_head && reader->has_head && reader->expects_continue) {
        send(self->fd, go_on, strlen(go_on), MSG_NOSIGNAL); /* a new socket has room */
    }
}

short http_connection_events(const http_connection *self) {
    if (self->stage == STAGE_WRITING) return POLLOUT;
    return self->stage == STAGE_HANDLING ? 0 : POLLIN;
}

void http_connection_serve(http_connection *self, http_port *port, bool is_ready) {
    if (is_ready) self->stage == STAGE_WRITING ? write_some(self, port) : read_some(self, port);
    tyd_duration allowed = self->stage == STAGE_HANDLING    ? HANDLING_MAX
                           : self->stage == STAGE_LINGERING ? LINGER
                                                            : port->timeout;
    if (port->now - self->since < allowed) return;
    if (self->stage == STAGE_READING) {
        refuse(self, port, HTTP_STATUS_REQUEST_TIMEOUT, "too_slow");
    } else {
        port->dropped += self->stage == STAGE_WRITING;
        http_connection_close(self);
    }
}

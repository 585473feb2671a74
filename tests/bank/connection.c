/* Writes requests to sockets, and reads their answers. */
#include "connection.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/check.h"
#include "net/transport/frame.h"

enum { CONNECTIONS_MAX = 8 };

void connection_open(connection *self, uint16_t port) {
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    self->input_size = self->output_size = 0;
    CHECK((self->socket = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) >= 0);
    CHECK(setsockopt(self->socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)) == 0);
    CHECK(connect(self->socket, (struct sockaddr *)&address, sizeof address) == 0);
}

void connection_close(connection *self) {
    if (self->socket >= 0) close(self->socket);
    self->socket = -1;
}

void connection_queue(connection *self, tyd_frame request) {
    char *end = self->output + self->output_size;
    self->output_size += FRAME_HEADER_SIZE + request.body.size;
    CHECK(self->output_size <= sizeof self->output);
    frame_header_write(
        end, (frame_header){(uint32_t)request.body.size, request.opcode, 0, request.request});
    memcpy(end + FRAME_HEADER_SIZE, request.body.data, request.body.size);
}

void connection_flush(connection *self) {
    if (self->output_size == 0) return;
    CHECK(send(self->socket, self->output, self->output_size, MSG_NOSIGNAL) ==
          (ssize_t)self->output_size);
    self->output_size = 0;
}

static void receive(connection *self, answer_fn *take, void *context) {
    ssize_t size = recv(self->socket, self->input + self->input_size,
                        sizeof self->input - self->input_size, 0);
    if (size <= 0) {
        connection_close(self);
        return;
    }
    const char *next = self->input, *end = self->input + self->input_size + size;
    while (end - next >= FRAME_HEADER_SIZE) {
        frame_header header = frame_header_read(next);
        tyd_bytes body = {next + FRAME_HEADER_SIZE, header.body_size};
        if ((size_t)(end - next) < FRAME_HEADER_SIZE + body.size) break;
        if (header.opcode != OPCODE_GOODBYE)
            take(context, &(tyd_frame){header.opcode, header.status, header.request, body});
        next += FRAME_HEADER_SIZE + body.size;
    }
    self->input_size = (size_t)(end - next);
    memmove(self->input, next, self->input_size);
}

size_t connections_exchange(connection *all, size_t count, answer_fn *take, void *context) {
    struct pollfd waits[CONNECTIONS_MAX];
    CHECK(count <= CONNECTIONS_MAX);
    for (size_t i = 0; i < count; i++) {
        connection_flush(&all[i]);
        waits[i] = (struct pollfd){all[i].socket, .events = POLLIN};
    }
    CHECK(poll(waits, count, PATIENCE_MS) > 0);
    size_t open = 0;
    for (size_t i = 0; i < count; i++) {
        if (waits[i].revents) receive(&all[i], take, context);
        open += all[i].socket >= 0;
    }
    return open;
}

uint16_t port_in(const char *address) {
    const char *colon = strchr(address, ':');
    CHECK(colon);
    return (uint16_t)strtoul(colon + 1, NULL, 10);
}

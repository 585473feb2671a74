/* One client of the echo module, which checks every reply that it gets. */
#include "bots/bot.h"

#include <errno.h>
#include <netinet/tcp.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/clock.h"

enum { OP_ECHO = 100, OP_REMIND = 101 };
enum { PATIENCE_SECONDS = 5 };

void bot_close(bot *self) {
    if (self->state != BOT_OFFLINE) close(self->fd);
    *self = (bot){.shared = self->shared};
}

TYD_PRINTF(2, 3) static void fail(bot *self, const char *format, ...) {
    if (self->shared->errors++ == 0) {
        tyd_error *first = &self->shared->first_error;
        va_list values;
        va_start(values, format);
        vsnprintf(first->message, sizeof first->message, format, values);
        va_end(values);
    }
    bot_close(self);
}

static bool watch(bot *self, int operation, uint32_t events) {
    struct epoll_event event = {.events = events, .data.ptr = self};
    return epoll_ctl(self->shared->epoll, operation, self->fd, &event) == 0;
}

void bot_connect(bot *self) {
    self->fd = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (self->fd < 0) {
        fail(self, "%s%s", strerror(errno), errno == EMFILE ? "; raise `ulimit -n`" : "");
        return;
    }
    self->state = BOT_CONNECTING;
    self->connect_start = clock_monotonic();
    setsockopt(self->fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));

    const struct sockaddr_in *server = &self->shared->server;
    bool has_begun = connect(self->fd, (const struct sockaddr *)server, sizeof *server) == 0 ||
                     errno == EINPROGRESS;
    if (!has_begun || !watch(self, EPOLL_CTL_ADD, EPOLLOUT)) fail(self, "%s", strerror(errno));
}

static void finish_connecting(bot *self) {
    int failure = 0;
    getsockopt(self->fd, SOL_SOCKET, SO_ERROR, &failure, &(socklen_t){sizeof failure});
    if (!failure && !watch(self, EPOLL_CTL_MOD, EPOLLIN)) failure = errno;
    self->state = BOT_ONLINE;
    if (failure) fail(self, "%s", strerror(failure));
}

/* So little is ever unanswered that the socket always has room: there is no output queue. */
static void send_request(bot *self, bot_request *slot, uint16_t opcode, tyd_bytes body,
                         tyd_duration delay) {
    self->last_id = self->last_id % UINT32_MAX + 1;
    *slot = (bot_request){.id = self->last_id, .due = clock_monotonic() + delay};

    unsigned char frame[FRAME_HEADER_SIZE + BOT_BODY_MAX];
    frame_header_write(frame, (frame_header){(uint32_t)body.size, opcode, TYD_OK, slot->id});
    memcpy(frame + FRAME_HEADER_SIZE, body.data, body.size);
    size_t size = FRAME_HEADER_SIZE + body.size;
    ssize_t sent = send(self->fd, frame, size, MSG_NOSIGNAL);
    if (sent != (ssize_t)size) fail(self, "can't send: %s", strerror(sent < 0 ? errno : ENOBUFS));
}

void bot_send_echo(bot *self) {
    if (self->state != BOT_ONLINE || self->echo.id != 0) return;
    random_source *random = &self->shared->random;
    self->body_size = random_below(random, BOT_BODY_MAX + 1);
    for (size_t i = 0; i < self->body_size; i++) self->body[i] = (unsigned char)random_next(random);
    send_request(self, &self->echo, OP_ECHO, tyd_bytes_of(self->body, self->body_size), 0);
}

static bot_request *find_reminder(bot *self, uint32_t id) {
    for (size_t i = 0; i < BOT_REMINDERS_MAX; i++) {
        if (self->reminders[i].id == id) return &self->reminders[i];
    }
    return NULL;
}

void bot_send_remind(bot *self, uint32_t delay_ms) {
    bot_request *slot = find_reminder(self, 0);
    if (self->state != BOT_ONLINE || !slot) return;
    uint32_t body = htobe32(delay_ms);
    send_request(self, slot, OP_REMIND, TYD_BODY(body), TYD_MS(delay_ms));
}

static bot_request *find_request(bot *self, frame_header reply) {
    if (reply.opcode == OP_REMIND) return find_reminder(self, reply.request);
    return reply.opcode == OP_ECHO && reply.request == self->echo.id ? &self->echo : NULL;
}

static void count_reply(bot *self, bot_request *request) {
    if (request == &self->echo) {
        self->shared->echoes++;
        histogram_record(&self->shared->latency, (uint64_t)(clock_monotonic() - request->due));
    } else {
        self->shared->reminders++;
    }
    request->id = 0;
}

static void check_reply(bot *self, frame_header reply, const unsigned char *body) {
    bot_request *request = find_request(self, reply);
    size_t expected_size = request == &self->echo ? self->body_size : 0;
    if (!request) {
        fail(self, "a reply has opcode %u and id %u, which match no open request", reply.opcode,
             reply.request);
    } else if (reply.status != TYD_OK) {
        fail(self, "opcode %u was answered with status %u (%s)%s", reply.opcode, reply.status,
             tyd_status_name(reply.status),
             reply.status == TYD_UNKNOWN_OPCODE ? "; the server needs --module echo" : "");
    } else if (reply.body_size != expected_size || memcmp(body, self->body, expected_size) != 0) {
        fail(self, "a reply to opcode %u has the wrong body", reply.opcode);
    } else {
        count_reply(self, request);
    }
}

/* Returns whether there was a whole frame, and it was sound. */
static bool take_frame(bot *self) {
    if (self->input_size < FRAME_HEADER_SIZE) return false;
    frame_header header = frame_header_read(self->input);
    if (header.body_size > BOT_BODY_MAX) {
        fail(self, "a reply claims a body of %u bytes; is that a game port?", header.body_size);
        return false;
    }
    size_t size = FRAME_HEADER_SIZE + header.body_size;
    if (self->input_size < size) return false;

    bool is_push = header.request == 0;
    if (!is_push) check_reply(self, header, self->input + FRAME_HEADER_SIZE);
    if (self->state == BOT_OFFLINE) return false;
    self->input_size -= size;
    memmove(self->input, self->input + size, self->input_size);
    return true;
}

static void receive(bot *self) {
    size_t room = sizeof self->input - self->input_size;
    ssize_t size = recv(self->fd, self->input + self->input_size, room, 0);
    if (size > 0) {
        self->input_size += (size_t)size;
        while (take_frame(self)) continue;
    } else if (size == 0) {
        fail(self, "the server closed a connection");
    } else if (errno != EAGAIN) {
        fail(self, "a connection broke: %s", strerror(errno));
    }
}

void bot_handle_event(bot *self) {
    if (self->state == BOT_CONNECTING) {
        finish_connecting(self);
    } else if (self->state == BOT_ONLINE) {
        receive(self);
    }
}

/* When the first thing that the bot awaits was due, or TYD_FOREVER. */
static tyd_time first_due(const bot *self) {
    if (self->state == BOT_CONNECTING) return self->connect_start;
    tyd_time first = self->echo.id ? self->echo.due : TYD_FOREVER;
    for (const bot_request *each = self->reminders; each < self->reminders + BOT_REMINDERS_MAX;
         each++) {
        if (each->id && each->due < first) first = each->due;
    }
    return first;
}

bool bot_is_waiting(const bot *self) {
    return first_due(self) != TYD_FOREVER;
}

void bot_check_patience(bot *self, tyd_time now) {
    if (first_due(self) < now - TYD_SEC(PATIENCE_SECONDS)) {
        fail(self, "no answer came within %d s", PATIENCE_SECONDS);
    }
}

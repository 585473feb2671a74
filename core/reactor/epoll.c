/* The epoll back end. Sockets are level-triggered and read once a step, so none can hog a core. */
#include <errno.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/check.h"
#include "reactor/system.h"

enum { EVENTS_PER_STEP = 256, ACCEPTS_PER_STEP = 64, READ_SIZE = 16384 };

/* A listener's flags, which are no event that a connection is registered for. */
enum { LISTENING = EPOLLPRI };

struct epoll_reactor {
    struct system_reactor system;
    int epoll_fd;
    int ready_count;
    struct epoll_event ready[EVENTS_PER_STEP];
    char buffer[READ_SIZE];
};

static struct epoll_reactor *self_of(struct reactor *reactor) {
    return CONTAINER_OF(reactor, struct epoll_reactor, system.reactor);
}

static bool watch(struct epoll_reactor *self, int operation, int fd, uint32_t events, void *tag) {
    struct epoll_event event = {.events = events, .data.ptr = tag};
    return epoll_ctl(self->epoll_fd, operation, fd, &event) == 0;
}

/* A socket's flags are the events that it is registered for. */
static void update_interest(struct epoll_reactor *self, struct socket *socket) {
    uint8_t wanted = (socket->is_reading ? EPOLLIN : 0) | (socket->unsent.size ? EPOLLOUT : 0);
    if (wanted == socket->flags) return;
    socket->flags = wanted;
    CHECK(watch(self, EPOLL_CTL_MOD, socket->fd, wanted, socket));
}

static void set_accepting(struct reactor *reactor, struct socket *listener, bool is_on) {
    if (is_on == listener->is_reading) return;
    bool is_set = watch(self_of(reactor), is_on ? EPOLL_CTL_ADD : EPOLL_CTL_DEL, listener->fd,
                        EPOLLIN, listener);
    listener->flags = LISTENING;
    listener->is_reading = is_on && is_set;
    if (is_on && !is_set) reactor->events->accepted(reactor->context, listener, -errno);
}

static void accept_some(struct reactor *reactor, struct socket *listener) {
    for (int i = 0; i < ACCEPTS_PER_STEP && listener->is_reading; i++) {
        int fd = accept4(listener->fd, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
        if (fd < 0) {
            if (system_accept_can_go_on(errno)) return;
            fd = -errno;
            set_accepting(reactor, listener, false);
        }
        reactor->events->accepted(reactor->context, listener, fd);
    }
}

static bool attach(struct reactor *reactor, struct socket *socket) {
    socket->is_reading = true;
    socket->flags = EPOLLIN;
    return watch(self_of(reactor), EPOLL_CTL_ADD, socket->fd, EPOLLIN, socket);
}

static void set_reading(struct reactor *reactor, struct socket *socket, bool is_on) {
    socket->is_reading = is_on;
    update_interest(self_of(reactor), socket);
}

static io_result send_unsent(struct reactor *reactor, struct socket *socket) {
    tyd_bytes *unsent = &socket->unsent;
    ssize_t sent = send(socket->fd, unsent->data, unsent->size, MSG_NOSIGNAL);
    if (sent < 0 && errno != EAGAIN && errno != EINTR) return IO_FAILED;
    if (sent > 0)
        *unsent = (tyd_bytes){(const char *)unsent->data + sent, unsent->size - (size_t)sent};
    update_interest(self_of(reactor), socket);
    return unsent->size ? IO_PENDING : IO_DONE;
}

static io_result close_socket(struct reactor *reactor, struct socket *socket, close_manner manner) {
    if (manner == CLOSE_ABRUPTLY) system_drop_unsent(socket->fd);
    /* A forked child may hold the file open, and would keep it registered. */
    watch(self_of(reactor), EPOLL_CTL_DEL, socket->fd, 0, NULL);
    if (manner != CLOSE_NOTHING) close(socket->fd);
    return IO_DONE;
}

/* False if the connection has failed. */
static bool serve(struct epoll_reactor *self, struct socket *socket, uint32_t events) {
    struct reactor *reactor = &self->system.reactor;
    if (events & EPOLLIN) {
        ssize_t size = recv(socket->fd, self->buffer, sizeof self->buffer, 0);
        if (size < 0) return errno == EAGAIN || errno == EINTR;
        if (size == 0) set_reading(reactor, socket, false);
        reactor->events->received(reactor->context, socket,
                                  (tyd_bytes){self->buffer, (size_t)size});
    } else if (events & (EPOLLERR | EPOLLHUP)) {
        return false;
    }
    if (!(events & EPOLLOUT)) return true;
    io_result result = send_unsent(reactor, socket);
    if (result == IO_DONE) reactor->events->sent(reactor->context, socket);
    return result != IO_FAILED;
}

static void wait_for_events(struct reactor *reactor, tyd_time deadline) {
    struct epoll_reactor *self = self_of(reactor);
    if (deadline != DO_NOT_WAIT) system_arm_timer(&self->system, deadline);
    self->ready_count =
        epoll_wait(self->epoll_fd, self->ready, EVENTS_PER_STEP, deadline == DO_NOT_WAIT ? 0 : -1);
}

static void dispatch(struct reactor *reactor) {
    struct epoll_reactor *self = self_of(reactor);
    for (int i = 0; i < self->ready_count; i++) {
        struct socket *socket = self->ready[i].data.ptr;
        if (!socket) continue;
        if (socket->flags == LISTENING) {
            accept_some(reactor, socket);
        } else if (!serve(self, socket, self->ready[i].events)) {
            reactor->events->failed(reactor->context, socket);
        }
    }
}

static void destroy(struct reactor *reactor) {
    struct epoll_reactor *self = self_of(reactor);
    if (self->epoll_fd >= 0) close(self->epoll_fd);
    system_reactor_close(&self->system);
    free(self);
}

static const struct reactor_ops epoll_ops = {
    .name = "epoll",
    .now = system_now,
    .wall_now = system_wall_now,
    .wait = wait_for_events,
    .dispatch = dispatch,
    .wake = system_wake,
    .accept = set_accepting,
    .discard = system_discard,
    .peer = system_peer,
    .attach = attach,
    .read = set_reading,
    .send = send_unsent,
    .finish = system_finish,
    .close = close_socket,
    .destroy = destroy,
};

static int set_up(struct epoll_reactor *self) {
    self->epoll_fd = -1;
    int failure = system_reactor_open(&self->system, &epoll_ops);
    if (failure) return failure;
    self->epoll_fd = epoll_create1(EPOLL_CLOEXEC);
    bool is_ready = self->epoll_fd >= 0 &&
                    watch(self, EPOLL_CTL_ADD, self->system.timer_fd, EPOLLIN | EPOLLET, NULL) &&
                    watch(self, EPOLL_CTL_ADD, self->system.jump_fd, EPOLLIN | EPOLLET, NULL) &&
                    watch(self, EPOLL_CTL_ADD, self->system.wake_fd, EPOLLIN | EPOLLET, NULL);
    return is_ready ? 0 : errno;
}

int epoll_reactor_create(struct reactor **made) {
    struct epoll_reactor *self = calloc(1, sizeof *self);
    if (!self) return ENOMEM;
    int failure = set_up(self);
    if (failure) destroy(&self->system.reactor);
    *made = failure ? NULL : &self->system.reactor;
    return failure;
}

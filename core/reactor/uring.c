/* The io_uring back end: multishot accept and recv into a shared ring of buffers, and one system
 * call a step that submits every send and waits. */
#include <errno.h>
#include <liburing.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "base/pages.h"
#include "common/check.h"
#include "reactor/system.h"

enum {
    SUBMISSIONS = 1024,
    COMPLETIONS = 8192,
    COMPLETIONS_PER_STEP = 2048,
    ACCEPTS_PER_STEP = 256, /* of those: each costs its owner several system calls */
    BUFFER_COUNT = 1024,
    BUFFER_SIZE = 2048,
    BUFFER_GROUP = 0,
    BUFFER_RING_SIZE = BUFFER_COUNT * sizeof(struct io_uring_buf),
    BUFFER_AREA_SIZE = BUFFER_RING_SIZE + BUFFER_COUNT * BUFFER_SIZE,
    HANGUPS_PER_CALL = 64,
};

/* Linux 6.15 has these, and older headers lack them. */
enum { FEATURE_NO_IOWAIT = 1 << 17, ENTER_NO_IOWAIT = 1 << 7 };

/* The low bits of a completion's user data. The rest is a socket, or a file to poll. */
typedef enum { OP_IGNORE, OP_RECEIVE, OP_SEND, OP_ACCEPT, OP_POLL, OP_MASK = 7 } operation;
enum { OP_BITS = 3 };

/* A socket's flags. */
enum {
    RECEIVING = 1 << 0, /* or a listener is accepting */
    SENDING = 1 << 1,
    CLOSING = 1 << 2,
    /* It has had to be paused, so it gets one buffer at a time until it stops filling them. */
    FLOODING = 1 << 3,
    STAYS_OPEN = 1 << 4,
};

struct uring_reactor {
    struct system_reactor system;
    struct io_uring ring;
    bool has_ring;
    struct io_uring_buf_ring *buffer_ring; /* and after it, the buffers */
    /* An epoll set of the sockets that are not being read, to hear of their death. The ring's own
     * poll can't serve: it ends as soon as a peer has only stopped sending. */
    int hangup_fd;
};

static struct uring_reactor *self_of(struct reactor *reactor) {
    return CONTAINER_OF(reactor, struct uring_reactor, system.reactor);
}

static uint64_t tag(const struct socket *socket, operation op) {
    return (uintptr_t)socket | op;
}

static struct socket *socket_of(const struct io_uring_cqe *done) {
    return (struct socket *)(uintptr_t)(done->user_data & ~(uint64_t)OP_MASK);
}

static struct io_uring_sqe *next_submission(struct uring_reactor *self) {
    struct io_uring_sqe *entry;
    while (!(entry = io_uring_get_sqe(&self->ring))) io_uring_submit_and_get_events(&self->ring);
    return entry;
}

static void cancel(struct uring_reactor *self, uint64_t user_data) {
    struct io_uring_sqe *entry = next_submission(self);
    io_uring_prep_cancel64(entry, user_data, 0);
    entry->user_data = OP_IGNORE;
}

/* Polled, because a read of a timerfd or eventfd through the ring hangs on Linux 6.15.4. */
static void arm_poll(struct uring_reactor *self, int fd) {
    struct io_uring_sqe *entry = next_submission(self);
    io_uring_prep_poll_multishot(entry, fd, POLLIN);
    entry->user_data = (uint64_t)fd << OP_BITS | OP_POLL;
}

static void arm_accept(struct uring_reactor *self, struct socket *listener) {
    if (!listener->is_reading || listener->flags & RECEIVING) return;
    struct io_uring_sqe *entry = next_submission(self);
    io_uring_prep_multishot_accept(entry, listener->fd, NULL, NULL, SOCK_CLOEXEC);
    entry->user_data = tag(listener, OP_ACCEPT);
    listener->flags |= RECEIVING;
}

static void arm_receive(struct uring_reactor *self, struct socket *socket) {
    if (!socket->is_reading || socket->flags & RECEIVING) return;
    struct io_uring_sqe *entry = next_submission(self);
    io_uring_prep_recv(entry, socket->fd, NULL, 0, 0);
    if (!(socket->flags & FLOODING)) entry->ioprio |= IORING_RECV_MULTISHOT;
    entry->flags |= IOSQE_BUFFER_SELECT;
    entry->buf_group = BUFFER_GROUP;
    entry->user_data = tag(socket, OP_RECEIVE);
    socket->flags |= RECEIVING;
}

static char *buffer_at(const struct uring_reactor *self, uint16_t id) {
    return (char *)self->buffer_ring + BUFFER_RING_SIZE + (size_t)id * BUFFER_SIZE;
}

static void offer_buffer(struct uring_reactor *self, uint16_t id) {
    io_uring_buf_ring_add(self->buffer_ring, buffer_at(self, id), BUFFER_SIZE, id, BUFFER_COUNT - 1,
                          0);
    io_uring_buf_ring_advance(self->buffer_ring, 1);
}

static void set_accepting(struct reactor *reactor, struct socket *listener, bool is_on) {
    struct uring_reactor *self = self_of(reactor);
    listener->is_reading = is_on;
    arm_accept(self, listener);
    if (is_on || !(listener->flags & RECEIVING)) return;
    cancel(self, tag(listener, OP_ACCEPT));
    io_uring_submit(&self->ring); /* the caller may now close the listener */
}

static bool attach(struct reactor *reactor, struct socket *socket) {
    socket->is_reading = true;
    arm_receive(self_of(reactor), socket);
    return true;
}

static void watch_for_hangup(struct uring_reactor *self, struct socket *socket, bool is_on) {
    struct epoll_event event = {.events = EPOLLONESHOT, .data.ptr = socket};
    epoll_ctl(self->hangup_fd, is_on ? EPOLL_CTL_ADD : EPOLL_CTL_DEL, socket->fd, &event);
}

static void set_reading(struct reactor *reactor, struct socket *socket, bool is_on) {
    struct uring_reactor *self = self_of(reactor);
    if (socket->is_reading == is_on) return;
    socket->is_reading = is_on;
    watch_for_hangup(self, socket, !is_on);
    arm_receive(self, socket);
    if (is_on) return;
    if (socket->flags & RECEIVING) cancel(self, tag(socket, OP_RECEIVE));
    socket->flags |= FLOODING;
}

static io_result send_unsent(struct reactor *reactor, struct socket *socket) {
    struct io_uring_sqe *entry = next_submission(self_of(reactor));
    io_uring_prep_send(entry, socket->fd, socket->unsent.data, socket->unsent.size, MSG_NOSIGNAL);
    entry->user_data = tag(socket, OP_SEND);
    socket->flags |= SENDING;
    return IO_PENDING;
}

static bool close_if_idle(struct socket *socket) {
    if (socket->flags & (RECEIVING | SENDING)) return false;
    if (!(socket->flags & STAYS_OPEN)) close(socket->fd);
    return true;
}

static io_result close_socket(struct reactor *reactor, struct socket *socket, close_manner manner) {
    struct uring_reactor *self = self_of(reactor);
    if (manner == CLOSE_ABRUPTLY) system_drop_unsent(socket->fd);
    if (!socket->is_reading) watch_for_hangup(self, socket, false);
    socket->flags |= manner == CLOSE_NOTHING ? CLOSING | STAYS_OPEN : CLOSING;
    /* close() alone would leave these running, and the connection open. */
    if (socket->flags & RECEIVING) cancel(self, tag(socket, OP_RECEIVE));
    if (socket->flags & SENDING) cancel(self, tag(socket, OP_SEND));
    return close_if_idle(socket) ? IO_DONE : IO_PENDING;
}

static void finish_accept(struct uring_reactor *self, struct socket *listener, int result,
                          bool has_more) {
    struct reactor *reactor = &self->system.reactor;
    if (!has_more) listener->flags &= (uint8_t)~RECEIVING;
    bool is_trouble = result < 0 && result != -ECANCELED && !system_accept_can_go_on(-result) &&
                      listener->is_reading;
    if (is_trouble) listener->is_reading = false;
    if (result >= 0 || is_trouble) reactor->events->accepted(reactor->context, listener, result);
    arm_accept(self, listener);
}

static void finish_receive(struct uring_reactor *self, struct socket *socket, int result,
                           const char *data) {
    struct reactor *reactor = &self->system.reactor;
    if (result < 0 && result != -ENOBUFS && result != -ECANCELED) {
        reactor->events->failed(reactor->context, socket);
        return;
    }
    if (result == 0) set_reading(reactor, socket, false);
    if (result > 0 && result < BUFFER_SIZE) socket->flags &= (uint8_t)~FLOODING;
    if (result >= 0) {
        reactor->events->received(reactor->context, socket, (tyd_bytes){data, (size_t)result});
    }
    arm_receive(self, socket);
}

static void finish_send(struct reactor *reactor, struct socket *socket, int result) {
    if (result <= 0) {
        reactor->events->failed(reactor->context, socket);
        return;
    }
    socket->unsent.data = (const char *)socket->unsent.data + result;
    socket->unsent.size -= (size_t)result;
    if (socket->unsent.size > 0) {
        send_unsent(reactor, socket);
    } else {
        reactor->events->sent(reactor->context, socket);
    }
}

static void finish_socket(struct uring_reactor *self, const struct io_uring_cqe *done) {
    struct reactor *reactor = &self->system.reactor;
    struct socket *socket = socket_of(done);
    bool is_send = (done->user_data & OP_MASK) == OP_SEND;
    uint16_t buffer = (uint16_t)(done->flags >> IORING_CQE_BUFFER_SHIFT);
    if (!(done->flags & IORING_CQE_F_MORE))
        socket->flags &= (uint8_t) ~(is_send ? SENDING : RECEIVING);

    if (socket->flags & CLOSING) {
        if (socket->flags & STAYS_OPEN && !is_send && done->res > 0) {
            tyd_bytes last = {buffer_at(self, buffer), (size_t)done->res};
            reactor->events->received(reactor->context, socket, last);
        }
        if (close_if_idle(socket)) reactor->events->closed(reactor->context, socket);
    } else if (is_send) {
        finish_send(reactor, socket, done->res);
    } else {
        finish_receive(self, socket, done->res, buffer_at(self, buffer));
    }
    if (done->flags & IORING_CQE_F_BUFFER) offer_buffer(self, buffer);
}

static void report_hangups(struct uring_reactor *self) {
    struct reactor *reactor = &self->system.reactor;
    struct epoll_event dead[HANGUPS_PER_CALL];
    for (int count = HANGUPS_PER_CALL; count == HANGUPS_PER_CALL;) {
        count = epoll_wait(self->hangup_fd, dead, HANGUPS_PER_CALL, 0);
        for (int i = 0; i < count; i++) reactor->events->failed(reactor->context, dead[i].data.ptr);
    }
}

static void finish(struct uring_reactor *self, const struct io_uring_cqe *done) {
    bool has_more = done->flags & IORING_CQE_F_MORE;
    int polled_fd = (int)(done->user_data >> OP_BITS);
    switch (done->user_data & OP_MASK) {
    case OP_RECEIVE:
    case OP_SEND: finish_socket(self, done); break;
    case OP_ACCEPT: finish_accept(self, socket_of(done), done->res, has_more); break;
    case OP_POLL:
        if (polled_fd == self->hangup_fd) report_hangups(self);
        if (!has_more) arm_poll(self, polled_fd);
        break;
    default: break;
    }
}

/* A wait in the ring counts as iowait, unless the kernel lets it opt out. */
static void sleep_until_completion(struct uring_reactor *self) {
    struct io_uring *ring = &self->ring;
    if (LIKELY(ring->features & FEATURE_NO_IOWAIT)) {
        /* As io_uring_submit_and_wait, which has no way to pass the flag before liburing 2.10. */
        ring->sq.sqe_head = ring->sq.sqe_tail;
        io_uring_smp_store_release(ring->sq.ktail, ring->sq.sqe_tail);
        io_uring_enter((unsigned)ring->ring_fd, io_uring_sq_ready(ring), 1,
                       IORING_ENTER_GETEVENTS | ENTER_NO_IOWAIT, NULL);
        return;
    }
    io_uring_submit_and_get_events(ring);
    if (io_uring_cq_ready(ring) > 0) return;
    poll(&(struct pollfd){ring->ring_fd, POLLIN, 0}, 1, -1);
    io_uring_get_events(ring);
}

static void wait_for_events(struct reactor *reactor, tyd_time deadline) {
    struct uring_reactor *self = self_of(reactor);
    if (deadline != DO_NOT_WAIT) {
        system_arm_timer(&self->system, deadline);
        sleep_until_completion(self);
        return;
    }
    /* The kernel raises a flag when it has completions to post, so a busy core with quiet sockets
     * makes no system call. */
    unsigned news =
        IO_URING_READ_ONCE(*self->ring.sq.kflags) & (IORING_SQ_TASKRUN | IORING_SQ_CQ_OVERFLOW);
    if (news || io_uring_sq_ready(&self->ring)) io_uring_submit_and_get_events(&self->ring);
}

static void dispatch(struct reactor *reactor) {
    struct uring_reactor *self = self_of(reactor);
    struct io_uring_cq *queue = &self->ring.cq;
    unsigned count = MIN(io_uring_cq_ready(&self->ring), (unsigned)COMPLETIONS_PER_STEP);
    for (unsigned i = 0, accepts = 0; i < count && accepts < ACCEPTS_PER_STEP; i++) {
        struct io_uring_cqe done = queue->cqes[*queue->khead & queue->ring_mask];
        io_uring_cq_advance(&self->ring, 1);
        accepts += (done.user_data & OP_MASK) == OP_ACCEPT;
        finish(self, &done);
    }
}

static void destroy(struct reactor *reactor) {
    struct uring_reactor *self = self_of(reactor);
    if (self->has_ring) io_uring_queue_exit(&self->ring);
    if (self->buffer_ring) munmap(self->buffer_ring, BUFFER_AREA_SIZE);
    if (self->hangup_fd >= 0) close(self->hangup_fd);
    system_reactor_close(&self->system);
    free(self);
}

static const struct reactor_ops uring_ops = {
    .name = "io_uring",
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

static int set_up_buffers(struct uring_reactor *self) {
    if (!(self->buffer_ring = pages_map_small(BUFFER_AREA_SIZE))) return errno;
    for (unsigned id = 0; id < BUFFER_COUNT; id++) offer_buffer(self, (uint16_t)id);
    struct io_uring_buf_reg registration = {.ring_addr = (uintptr_t)self->buffer_ring,
                                            .ring_entries = BUFFER_COUNT,
                                            .bgid = BUFFER_GROUP};
    return -io_uring_register_buf_ring(&self->ring, &registration, 0);
}

static int set_up(struct uring_reactor *self) {
    self->hangup_fd = -1;
    int failure = system_reactor_open(&self->system, &uring_ops);
    if (failure) return failure;
    self->hangup_fd = epoll_create1(EPOLL_CLOEXEC);
    if (self->hangup_fd < 0) return errno;

    /* DEFER_TASKRUN came in Linux 6.1, after everything else used here. */
    struct io_uring_params parameters = {
        .flags = IORING_SETUP_SINGLE_ISSUER | IORING_SETUP_DEFER_TASKRUN | IORING_SETUP_CQSIZE |
                 IORING_SETUP_TASKRUN_FLAG | IORING_SETUP_SUBMIT_ALL,
        .cq_entries = COMPLETIONS,
    };
    failure = -io_uring_queue_init_params(SUBMISSIONS, &self->ring, &parameters);
    if (failure) return failure;
    self->has_ring = true;
    failure = set_up_buffers(self);
    if (failure) return failure;

    arm_poll(self, self->system.timer_fd);
    arm_poll(self, self->system.jump_fd);
    arm_poll(self, self->system.wake_fd);
    arm_poll(self, self->hangup_fd);
    /* A filter may allow the set-up, and refuse only this. */
    int submitted = io_uring_submit(&self->ring);
    return submitted < 0 ? -submitted : 0;
}

int uring_reactor_create(struct reactor **made) {
    struct uring_reactor *self = calloc(1, sizeof *self);
    if (!self) return ENOMEM;
    int failure = set_up(self);
    if (failure) destroy(&self->system.reactor);
    *made = failure ? NULL : &self->system.reactor;
    return failure;
}

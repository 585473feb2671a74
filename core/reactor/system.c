/* What the io_uring and epoll back ends share. */
#include "reactor/system.h"

#include <errno.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "base/clock.h"
#include "common/check.h"

int system_reactor_open(struct system_reactor *self, const struct reactor_ops *ops) {
    self->reactor.ops = ops;
    self->armed_for = TYD_FOREVER;
    self->jump_fd = self->wake_fd = -1;
    if ((self->timer_fd = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK | TFD_CLOEXEC)) < 0 ||
        (self->jump_fd = timerfd_create(CLOCK_REALTIME, TFD_NONBLOCK | TFD_CLOEXEC)) < 0 ||
        (self->wake_fd = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC)) < 0)
        return errno;
    /* A sandbox may lack the flag. Then a core notices a jump only at its next step. */
    struct itimerspec never = {.it_value = time_to_timespec(TYD_FOREVER)};
    timerfd_settime(self->jump_fd, TFD_TIMER_ABSTIME | TFD_TIMER_CANCEL_ON_SET, &never, NULL);
    return 0;
}

void system_reactor_close(struct system_reactor *self) {
    if (self->timer_fd >= 0) close(self->timer_fd);
    if (self->jump_fd >= 0) close(self->jump_fd);
    if (self->wake_fd >= 0) close(self->wake_fd);
}

void system_arm_timer(struct system_reactor *self, tyd_time deadline) {
    if (deadline == self->armed_for) return;
    struct itimerspec setting = {0};
    if (deadline != TYD_FOREVER) setting.it_value = time_to_timespec(deadline);
    CHECK(timerfd_settime(self->timer_fd, TFD_TIMER_ABSTIME, &setting, NULL) == 0);
    self->armed_for = deadline;
}

tyd_time system_now(struct reactor *self) {
    return clock_monotonic();
}

tyd_wall_time system_wall_now(struct reactor *self) {
    return clock_read(CLOCK_REALTIME);
}

void system_wake(struct reactor *self) {
    eventfd_write(CONTAINER_OF(self, struct system_reactor, reactor)->wake_fd, 1);
}

/* io_uring holds a file a while after its close: the shutdown frees a listener's port at once. */
void system_discard(struct reactor *self, int fd) {
    shutdown(fd, SHUT_RDWR);
    close(fd);
}

void system_finish(struct reactor *self, struct socket *socket) {
    shutdown(socket->fd, SHUT_WR);
}

void system_drop_unsent(int fd) {
    struct linger none = {.l_onoff = 1};
    setsockopt(fd, SOL_SOCKET, SO_LINGER, &none, sizeof none);
}

bool system_accept_can_go_on(int failure) {
    return failure == ECONNABORTED || failure == EPROTO || failure == EINTR || failure == EAGAIN;
}

endpoint system_peer(struct reactor *reactor, int fd) {
    endpoint peer = {.v6 = {0}};
    getpeername(fd, &peer.any, &(socklen_t){sizeof peer});
    return endpoint_unmapped(peer);
}

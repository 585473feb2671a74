/* The back ends that use the kernel, and what they share: a timerfd for the next deadline,
 * another that tells when the wall clock is set, and an eventfd for wake-ups. All are watched for
 * edges, so none is ever read. */
#pragma once

#include "reactor/reactor.h"

struct system_reactor {
    struct reactor reactor;
    int timer_fd;
    int jump_fd;
    int wake_fd;
    tyd_time armed_for;
};

/* Each makes a reactor for the calling thread. Returns 0 or an errno value. */
int uring_reactor_create(struct reactor **made);
int epoll_reactor_create(struct reactor **made);

/* Returns 0 or an errno value. Close it either way. */
int system_reactor_open(struct system_reactor *self, const struct reactor_ops *ops);
void system_reactor_close(struct system_reactor *self);

void system_arm_timer(struct system_reactor *self, tyd_time deadline);

tyd_time system_now(struct reactor *self);
tyd_wall_time system_wall_now(struct reactor *self);
void system_wake(struct reactor *self);
endpoint system_peer(struct reactor *reactor, int fd);
void system_discard(struct reactor *self, int fd);
void system_finish(struct reactor *self, struct socket *socket);

/* Makes the socket's close a reset. */
void system_drop_unsent(int fd);

/* Whether accept's error belongs to one connection, so that the next may well succeed. */
bool system_accept_can_go_on(int failure);

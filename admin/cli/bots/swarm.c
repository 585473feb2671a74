/* Many bots on one thread, served by one epoll set. */
#include "bots/swarm.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "base/clock.h"
#include "common/error.h"
#include "must.h"

enum { EVENTS_MAX = 256 };

tyd_status swarm_create(const struct sockaddr_in *server, size_t count, int stop_fd,
                        swarm **created, tyd_error *error) {
    int epoll = epoll_create1(EPOLL_CLOEXEC);
    struct epoll_event stop = {.events = EPOLLIN | EPOLLONESHOT, .data.ptr = NULL};
    if (epoll < 0 || epoll_ctl(epoll, EPOLL_CTL_ADD, stop_fd, &stop) != 0) {
        error_write(error, "can't set up the bots: %s", strerror(errno));
        if (epoll >= 0) close(epoll);
        return TYD_FAILED;
    }
    swarm *self = must_allocate(1, sizeof *self + count * sizeof(bot));
    self->shared.server = *server;
    self->shared.epoll = epoll;
    self->shared.random.state = (uint64_t)clock_monotonic();
    self->count = count;
    for (size_t i = 0; i < count; i++) self->bots[i].shared = &self->shared;
    *created = self;
    return TYD_OK;
}

void swarm_destroy(swarm *self) {
    for (size_t i = 0; i < self->count; i++) bot_close(&self->bots[i]);
    close(self->shared.epoll);
    free(self);
}

static void serve_events(swarm *self, tyd_duration wait, void (*react)(bot *)) {
    struct epoll_event events[EVENTS_MAX];
    int wait_ms = (int)((wait + TYD_MS(1) - 1) / TYD_MS(1));
    int count = epoll_wait(self->shared.epoll, events, EVENTS_MAX, wait_ms);
    for (int i = 0; i < count; i++) {
        bot *ready = events[i].data.ptr;
        if (!ready) {
            self->is_stopped = true;
            continue;
        }
        bot_handle_event(ready);
        if (react) react(ready);
    }
}

void swarm_serve(swarm *self, tyd_duration span, void (*react)(bot *)) {
    tyd_time now = clock_monotonic();
    for (tyd_time end = now + span; now < end; now = clock_monotonic()) {
        serve_events(self, end - now, react);
    }
    for (size_t i = 0; i < self->count; i++) bot_check_patience(&self->bots[i], now);
}

bool swarm_is_waiting(const swarm *self) {
    for (size_t i = 0; i < self->count; i++) {
        if (bot_is_waiting(&self->bots[i])) return true;
    }
    return false;
}

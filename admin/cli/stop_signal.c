/* Turns the first SIGINT or SIGTERM into a readable descriptor, and the second into an exit.
 * A thread of its own waits for them, so the second works even if starting or stopping hangs. */
#include "stop_signal.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/clock.h"
#include "support/report.h"

/* Wrappers such as timeout(1) signal the process and then its group. That is one request. */
#define SAME_REQUEST TYD_MS(100)

static sigset_t stop_signals(void) {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGINT);
    sigaddset(&set, SIGTERM);
    return set;
}

/* False once the watcher should end. */
static bool next_signal(stop_signal *self) {
    sigset_t set = stop_signals();
    int number;
    sigwait(&set, &number);
    bool is_closing = atomic_load(&self->is_closing);
    self->was_signalled |= !is_closing || number != SIGINT;
    return !is_closing;
}

static void *watch(void *argument) {
    stop_signal *self = argument;
    if (!next_signal(self)) return NULL;
    tyd_time first = clock_monotonic();
    stop_signal_fire(self);

    while (next_signal(self)) {
        /* Nothing is printed: a blocked standard error may be the very thing that hangs. */
        if (clock_monotonic() - first > SAME_REQUEST) _Exit(EXIT_FAILURE);
    }
    return NULL;
}

bool stop_signal_open(stop_signal *self) {
    sigset_t set = stop_signals();
    pthread_sigmask(SIG_BLOCK, &set, NULL);
    /* A shell starts a background job with SIGINT ignored. */
    signal(SIGINT, SIG_DFL);
    signal(SIGTERM, SIG_DFL);

    atomic_init(&self->is_closing, false);
    self->was_signalled = false;
    self->fd = eventfd(0, EFD_CLOEXEC);
    int failure = self->fd < 0 ? errno : pthread_create(&self->watcher, NULL, watch, self);
    if (!failure) return true;
    report("can't watch for signals: %s", strerror(failure));
    if (self->fd >= 0) close(self->fd);
    return false;
}

void stop_signal_fire(const stop_signal *self) {
    eventfd_write(self->fd, 1);
}

void stop_signal_wait(const stop_signal *self) {
    struct pollfd stop = {.fd = self->fd, .events = POLLIN};
    while (poll(&stop, 1, -1) < 0 && errno == EINTR) continue;
}

void stop_signal_close(stop_signal *self) {
    atomic_store(&self->is_closing, true);
    pthread_kill(self->watcher, SIGINT);
    pthread_join(self->watcher, NULL);
    close(self->fd);
}

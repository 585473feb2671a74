/* A thread that serves a running server's surroundings. */
#include "attendant.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/signalfd.h>
#include <unistd.h>

enum { LOOK_MS = 100 };

static bool terminal_is_there(void) {
    int terminal = open("/dev/tty", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    return terminal >= 0 && close(terminal) == 0;
}

bool attendant_open(attendant *self) {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &set, NULL);
    bool is_under_nohup = signal(SIGHUP, SIG_DFL) == SIG_IGN;
    *self = (attendant){.hangups = signalfd(-1, &set, SFD_CLOEXEC),
                        .has_terminal = !is_under_nohup && terminal_is_there()};
    if (self->hangups < 0) report("can't watch for signals: %s", strerror(errno));
    return self->hangups >= 0;
}

void attendant_close(attendant *self) {
    close(self->hangups);
}

static void hear_hangup(attendant *self) {
    struct signalfd_siginfo heard;
    if (read(self->hangups, &heard, sizeof heard) < 0) return;
    if (self->has_terminal && !terminal_is_there()) {
        stop_signal_fire(self->stop);
    } else {
        watch_reload_now(&self->files);
    }
}

static void *attend(void *argument) {
    attendant *self = argument;
    for (;;) {
        struct pollfd asked[] = {{self->stop->fd, POLLIN, 0}, {self->hangups, POLLIN, 0}};
        poll(asked, 2, self->is_watching ? LOOK_MS : -1);
        if (asked[0].revents) return NULL;
        if (asked[1].revents) hear_hangup(self);
        if (self->is_watching) watch_look(&self->files);
    }
}

bool attendant_start(attendant *self, tyd_runtime *runtime, const config *settings,
                     const stop_signal *stop) {
    self->stop = stop;
    self->files = watch_of(runtime, settings);
    self->is_watching = settings->watch;
    int failure = pthread_create(&self->thread, NULL, attend, self);
    if (!failure) return true;
    report("can't start a thread: %s", strerror(failure));
    watch_free(&self->files);
    return false;
}

void attendant_join(attendant *self) {
    pthread_join(self->thread, NULL);
    watch_free(&self->files);
}

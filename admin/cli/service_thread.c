/* A thread that serves a running server's surroundings. */
#include "service_thread.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/signalfd.h>
#include <systemd/sd-daemon.h>
#include <tickyard/cluster.h>
#include <tickyard/metrics.h>
#include <unistd.h>

#include "common/check.h"

enum { LOOK_MS = 100, REST_MS = 1000, BEATS_IN_TIMEOUT = 4 };

static bool terminal_is_there(void) {
    int terminal = open("/dev/tty", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    return terminal >= 0 && close(terminal) == 0;
}

bool service_thread_open(service_thread *self) {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &set, NULL);
    bool is_under_nohup = signal(SIGHUP, SIG_DFL) == SIG_IGN;
    *self = (service_thread){.hangups = signalfd(-1, &set, SFD_CLOEXEC),
                             .has_terminal = !is_under_nohup && terminal_is_there()};
    if (self->hangups < 0) report("can't watch for signals: %s", strerror(errno));
    return self->hangups >= 0;
}

void service_thread_close(service_thread *self) {
    close(self->hangups);
    if (!self->has_terminal) signal(SIGHUP, SIG_IGN); /* so it stays, if the process starts again */
}

static void hear_hangup(service_thread *self) {
    struct signalfd_siginfo heard;
    if (read(self->hangups, &heard, sizeof heard) < 0) return;
    if (self->has_terminal && !terminal_is_there()) {
        stop_signal_fire(self->stop);
    } else {
        watch_reload_now(&self->files);
    }
}

/* With none, systemd ends a server whose core stays stuck, and starts it again. */
static void give_sign_of_life(const service_thread *self) {
    if (tyd_stuck_read(self->runtime, TYD_ALL_CORES, &(tyd_stuck){0}) == TYD_OK) return;
    sd_notify(false, "WATCHDOG=1");
}

static int beat_wanted(void) {
    uint64_t timeout_us;
    if (sd_watchdog_enabled(false, &timeout_us) <= 0) return -1;
    return (int)MIN(timeout_us / 1000 / BEATS_IN_TIMEOUT + 1, INT32_MAX);
}

static void *attend(void *argument) {
    service_thread *self = argument;
    sd_notify(false, "READY=1");
    for (;;) {
        struct pollfd asked[] = {{self->stop->fd, POLLIN, 0}, {self->hangups, POLLIN, 0}};
        tyd_cluster_info node;
        bool is_node = tyd_cluster_read(self->runtime, &node) == TYD_OK;
        self->is_expelled = is_node && node.is_expelled;
        if (self->is_expelled) stop_signal_fire(self->stop);
        int rest_ms = self->beat_ms > 0 ? MIN(self->beat_ms, REST_MS) : REST_MS;
        poll(asked, 2, self->is_watching || is_node ? LOOK_MS : rest_ms);
        if (asked[0].revents) break;
        module_watch_follow(&self->files.modules);
        if (self->beat_ms > 0) give_sign_of_life(self);
        if (asked[1].revents) hear_hangup(self);
        if (self->is_watching) watch_look(&self->files);
    }
    return NULL;
}

bool service_thread_start(service_thread *self, tyd_runtime *runtime, const config *settings,
                          const stop_signal *stop) {
    self->stop = stop;
    self->runtime = runtime;
    self->beat_ms = beat_wanted();
    self->files = watch_of(runtime, settings);
    self->is_watching = settings->watch;
    int failure = pthread_create(&self->thread, NULL, attend, self);
    if (!failure) return true;
    report("can't start a thread: %s", strerror(failure));
    watch_free(&self->files);
    return false;
}

void service_thread_join(service_thread *self) {
    pthread_join(self->thread, NULL);
    watch_free(&self->files);
}

/* Starts the runtime's threads. */
#include "base/thread.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>

#include "base/clock.h"
#include "common/check.h"

int thread_start(pthread_t *thread, const char *name, void *(*run)(void *), void *argument) {
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP, SIGPROF};
    sigset_t blocked;
    sigset_t before;
    sigfillset(&blocked);
    for (size_t i = 0; i < COUNT_OF(faults); i++) sigdelset(&blocked, faults[i]);

    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    int failure = pthread_create(thread, NULL, run, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (failure) return failure;

    char short_name[16];
    snprintf(short_name, sizeof short_name, "%s", name);
    pthread_setname_np(*thread, short_name);
    return 0;
}

/* ThreadSanitizer knows only the waits on the wall clock, which can jump: so each is kept short. */
static struct timespec next_slice(tyd_time deadline) {
    tyd_duration left = MAX(deadline - clock_monotonic(), 0);
    return time_to_timespec(clock_read(CLOCK_REALTIME) + MIN(left, TYD_SEC(1)));
}

bool thread_join(pthread_t thread, tyd_time deadline) {
    do {
        struct timespec until = next_slice(deadline);
        if (pthread_timedjoin_np(thread, NULL, &until) == 0) return true;
    } while (clock_monotonic() < deadline);
    return false;
}

void semaphore_wait(sem_t *semaphore) {
    while (sem_wait(semaphore) != 0 && errno == EINTR) continue;
}

bool semaphore_wait_until(sem_t *semaphore, tyd_time deadline) {
    do {
        struct timespec until = next_slice(deadline);
        if (sem_timedwait(semaphore, &until) == 0) return true;
    } while (clock_monotonic() < deadline);
    return false;
}

/* Starts the runtime's threads. */
#include "base/thread.h"

#include <errno.h>
#include <stdio.h>

#include "base/clock.h"
#include "base/sanitizers.h"
#include "common/check.h"

sigset_t signals_block_asynchronous(void) {
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP, SIGPROF};
    sigset_t blocked, before;
    sigfillset(&blocked);
    for (size_t i = 0; i < COUNT_OF(faults); i++) sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    return before;
}

int thread_start(pthread_t *thread, const char *name, void *(*run)(void *), void *argument) {
    sigset_t before = signals_block_asynchronous();
    int failure = pthread_create(thread, NULL, run, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (failure) return failure;

    char short_name[16];
    snprintf(short_name, sizeof short_name, "%s", name);
    pthread_setname_np(*thread, short_name);
    return 0;
}

static void nap(void) {
    clock_nanosleep(CLOCK_MONOTONIC, 0, &(struct timespec){.tv_nsec = TYD_US(200)}, NULL);
}

/* These two poll, since ThreadSanitizer knows neither pthread_clockjoin_np nor its mutex's twin. */
bool thread_join(pthread_t thread, tyd_time deadline) {
    if (deadline == TYD_FOREVER) return pthread_join(thread, NULL) == 0;
    while (pthread_tryjoin_np(thread, NULL) != 0) {
        if (clock_monotonic() >= deadline) return false;
        nap();
    }
    return true;
}

bool mutex_lock_until(pthread_mutex_t *mutex, tyd_time deadline) {
    while (pthread_mutex_trylock(mutex) != 0) {
        if (clock_monotonic() >= deadline) return false;
        nap();
    }
    return true;
}

uintptr_t thread_stack_floor(void) {
    static _Thread_local uintptr_t floor;
    if (floor) return floor;
    pthread_attr_t facts;
    if (pthread_getattr_np(pthread_self(), &facts) != 0) return floor = UINTPTR_MAX;
    void *lowest;
    size_t size, most = 8 << 20; /* without a limit, the heap grows into the main thread's room */
    pthread_attr_getstack(&facts, &lowest, &size);
    pthread_attr_destroy(&facts);
    return floor = (uintptr_t)lowest + (size > most ? size - most : 0);
}

void semaphore_wait(sem_t *semaphore) {
    while (sem_wait(semaphore) != 0 && errno == EINTR) continue;
}

bool semaphore_wait_until(sem_t *semaphore, tyd_time deadline) {
    struct timespec until = time_to_timespec(MAX(deadline, 0));
    while (sem_clockwait(semaphore, CLOCK_MONOTONIC, &until) != 0) {
        if (errno != EINTR) return false;
    }
#if HAS_THREAD_SANITIZER
    __tsan_acquire(semaphore); /* it knows sem_post, but not sem_clockwait */
#endif
    return true;
}

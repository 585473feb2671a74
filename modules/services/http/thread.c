/* Starts, wakes and joins a thread. */
#include "thread.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

/* It would otherwise share the one CPU that its core is pinned to, and take SIGPIPE. */
static int create(pthread_t *id, void *(*run)(void *), void *argument) {
    cpu_set_t cpus;
    sigset_t broken_pipe, before;
    sigemptyset(&broken_pipe);
    sigaddset(&broken_pipe, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &broken_pipe, &before);
    int failure = pthread_create(id, NULL, run, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!failure && sched_getaffinity(getpid(), sizeof cpus, &cpus) == 0)
        pthread_setaffinity_np(*id, sizeof cpus, &cpus);
    return failure;
}

tyd_status own_thread_start(struct own_thread *self, tyd_ctx *ctx, const char *name,
                            void *(*run)(void *), void *argument) {
    self->runtime = tyd_runtime_of(ctx);
    self->service = tyd_self(ctx);
    self->doorbell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    int failure = self->doorbell < 0 ? errno : create(&self->id, run, argument);
    if (!failure) {
        pthread_setname_np(self->id, name);
        return TYD_OK;
    }
    tyd_log(ctx, TYD_LOG_ERROR, "can't start a thread: %s", strerrordesc_np(failure));
    if (self->doorbell >= 0) close(self->doorbell);
    return TYD_FAILED;
}

void own_thread_give(struct own_thread *self, struct errand *errand) {
    struct errand *latest = atomic_load(&self->inbox);
    do errand->next = latest;
    while (!atomic_compare_exchange_weak(&self->inbox, &latest, errand));
    if (!latest) eventfd_write(self->doorbell, 1);
}

void own_thread_stop(struct own_thread *self) {
    atomic_store(&self->is_stopping, true);
    eventfd_write(self->doorbell, 1);
    pthread_join(self->id, NULL);
    close(self->doorbell);
}

struct errand *own_thread_take(struct own_thread *self) {
    eventfd_read(self->doorbell, &(eventfd_t){0});
    struct errand *oldest = NULL;
    for (struct errand *each = atomic_exchange(&self->inbox, NULL), *older; each; each = older) {
        older = each->next;
        each->next = oldest;
        oldest = each;
    }
    return oldest;
}

tyd_time own_thread_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return TYD_SEC(now.tv_sec) + now.tv_nsec;
}

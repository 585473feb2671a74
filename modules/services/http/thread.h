/* A thread that the service owns. It takes errands from the service, and posts to it. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <tickyard/runtime.h>

/* The first field of what is handed over. */
struct errand {
    struct errand *next;
};

struct own_thread {
    pthread_t id;
    int doorbell; /* readable when there are errands, or it is to stop */
    _Atomic(struct errand *) inbox;
    _Atomic bool is_stopping;
    tyd_runtime *runtime;
    tyd_actor service;
};

/* These three are for the service. The first logs a failure, and the last joins. */
tyd_status own_thread_start(struct own_thread *self, tyd_ctx *ctx, const char *name,
                            void *(*run)(void *), void *argument);
void own_thread_give(struct own_thread *self, struct errand *errand);
void own_thread_stop(struct own_thread *self);

/* All that have been given, oldest first. */
struct errand *own_thread_take(struct own_thread *self);

tyd_time own_thread_now(void);

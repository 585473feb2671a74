/* Turns the first SIGINT or SIGTERM into a readable descriptor, and the second into an exit. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

typedef struct {
    int fd; /* readable from the first signal on; poll it, but never read it */
    pthread_t watcher;
    atomic_bool is_closing;
    bool was_signalled; /* and not just fired. Read it after closing */
} stop_signal;

/* Call it before starting any other thread. Reports a failure. */
bool stop_signal_open(stop_signal *self);
void stop_signal_fire(const stop_signal *self);
void stop_signal_wait(const stop_signal *self);
void stop_signal_close(stop_signal *self);

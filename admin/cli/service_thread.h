/* A thread that serves a running server's surroundings: it reloads on SIGHUP or as files change,
 * tells systemd how the server is, and stops a node that is out of its cluster. */
#pragma once

#include "stop_signal.h"
#include "watch.h"

typedef struct {
    int hangups;       /* readable after a SIGHUP */
    bool has_terminal; /* whose loss then means stop */
    const stop_signal *stop;
    watch files;
    bool is_watching;
    tyd_runtime *runtime;
    int beat_ms; /* between signs of life for systemd, or -1 */
    bool is_expelled;
    pthread_t thread;
} service_thread;

/* Call it before starting any other thread. Reports a failure. */
bool service_thread_open(service_thread *self);
void service_thread_close(service_thread *self);

/* Reports a failure. The thread ends once `stop` has fired. */
bool service_thread_start(service_thread *self, tyd_runtime *runtime, const config *settings,
                          const stop_signal *stop);
void service_thread_join(service_thread *self);

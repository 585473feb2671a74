/* A thread that serves a running server's surroundings: it reloads on SIGHUP or as files change,
 * and tells systemd how the server is. */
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
    pthread_t thread;
} attendant;

/* Call it before starting any other thread. Reports a failure. */
bool attendant_open(attendant *self);
void attendant_close(attendant *self);

/* Reports a failure. The thread ends once `stop` has fired. */
bool attendant_start(attendant *self, tyd_runtime *runtime, const config *settings,
                     const stop_signal *stop);
void attendant_join(attendant *self);

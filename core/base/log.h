/* The log. Any thread queues a line without waiting, and a thread of its own writes them out. */
#pragma once

#include <pthread.h>
#include <semaphore.h>
#include <stdarg.h>
#include <tickyard/actor.h>

#include "base/queue.h"

enum { LOG_TEXT_MAX = 400, LOG_NO_CORE = -1 };

/* Where a line comes from. */
typedef struct {
    int core;           /* or LOG_NO_CORE */
    const char *module; /* or NULL */
} log_source;

typedef struct {
    queue lines;
    _Atomic uint64_t dropped; /* since the writer last said so */
    _Atomic bool is_closing;
    tyd_log_level level;
    const tyd_time *virtual_now; /* set in a simulation, which has no writer thread */
    sem_t pending;
    pthread_t writer;
} logger;

/* With `virtual_now`, lines carry that time and are written at once. */
tyd_status logger_open(logger *self, tyd_log_level level, const tyd_time *virtual_now);

/* Writes what is queued; later lines are dropped. False if standard error stays blocked: then the
 * logger must not be freed. */
bool logger_close(logger *self);
void logger_free(logger *self);

/* False if the line was dropped. */
bool logger_write(logger *self, tyd_log_level level, log_source source, const char *format,
                  va_list arguments) TYD_PRINTF(4, 0);

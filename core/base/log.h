/* The log. Any thread queues a line without waiting, and a thread of its own writes them out. */
#pragma once

#include <pthread.h>
#include <semaphore.h>
#include <stdarg.h>

#include "base/log_line.h"
#include "base/queue.h"

/* Where a line comes from. */
typedef struct {
    int core;           /* or LOG_NO_CORE */
    const char *module; /* or NULL */
    uint64_t actor;     /* or 0 */
} log_source;

typedef struct {
    queue lines;
    _Atomic uint64_t dropped; /* since the writer last said so */
    _Atomic bool is_closing;
    _Atomic tyd_log_level level;
    tyd_log_format format;
    const tyd_time *virtual_now; /* set in a simulation, which has no writer thread */
    sem_t pending;
    pthread_t writer;
} logger;

/* With `virtual_now`, lines carry that time and are written at once. */
tyd_status logger_open(logger *self, tyd_log_level level, tyd_log_format format,
                       const tyd_time *virtual_now);

/* Writes what is queued; later lines are dropped. False if standard error stays blocked: then the
 * logger must not be freed. */
bool logger_close(logger *self);
void logger_free(logger *self);

/* False if the line was dropped. */
typedef bool log_writer(logger *self, tyd_log_level level, log_source source, const char *format,
                        va_list arguments);

log_writer logger_write TYD_PRINTF(4, 0);

/* The same, whatever the level that is kept. */
log_writer logger_write_always TYD_PRINTF(4, 0);

/* For what no module has done. `core` may be LOG_NO_CORE. */
void logger_print(logger *self, log_writer *write, tyd_log_level level, int core,
                  const char *format, ...) TYD_PRINTF(5, 6);

/* These two are for a crash, and may block. The second writes from the calling thread. */
void logger_wait_for_writer(const logger *self);
log_writer logger_write_now TYD_PRINTF(4, 0);

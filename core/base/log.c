/* Queues log lines, and writes them to standard error. */
#include "base/log.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/thread.h"

enum { QUEUED_LINES = 1024, CRASH_PATIENCE_MS = 500 };
#define CLOSE_PATIENCE TYD_SEC(2)

static void print_line(const logger *self, const log_line *line) {
    char text[LOG_FORMATTED_MAX];
    const char *end = text + log_line_format(line, self->format, text);
    for (const char *at = text; at < end;) {
        ssize_t written = write(STDERR_FILENO, at, (size_t)(end - at));
        if (written < 0 && errno != EINTR) return;
        at += MAX(written, 0);
    }
}

static void print_queued(logger *self) {
    for (const log_line *line; (line = queue_peek(&self->lines)); queue_pop(&self->lines))
        print_line(self, line);
    uint64_t dropped = atomic_exchange(&self->dropped, 0);
    if (dropped == 0) return;
    log_line line = {
        .time = clock_read(CLOCK_REALTIME), .level = TYD_LOG_WARNING, .core = LOG_NO_CORE};
    snprintf(line.text, sizeof line.text, "%" PRIu64 " log lines were dropped", dropped);
    print_line(self, &line);
}

static void *run_writer(void *argument) {
    logger *self = argument;
    for (bool is_last = false; !is_last; print_queued(self)) {
        sem_wait(&self->pending);
        is_last = atomic_load(&self->is_closing);
    }
    return NULL;
}

tyd_status logger_open(logger *self, tyd_log_level level, tyd_log_format format,
                       const tyd_time *virtual_now) {
    *self =
        (logger){.level = MAX(level, TYD_LOG_DEBUG), .format = format, .virtual_now = virtual_now};
    if (virtual_now) return TYD_OK;

    sem_init(&self->pending, 0, 0);
    if (queue_init(&self->lines, sizeof(log_line), QUEUED_LINES) &&
        thread_start(&self->writer, "tyd-log", run_writer, self) == 0)
        return TYD_OK;
    queue_free(&self->lines);
    return TYD_NO_MEMORY;
}

bool logger_close(logger *self) {
    if (self->virtual_now) return true;
    atomic_store(&self->is_closing, true);
    sem_post(&self->pending);
    return thread_join(self->writer, clock_monotonic() + CLOSE_PATIENCE);
}

void logger_free(logger *self) {
    if (self->virtual_now) return;
    sem_destroy(&self->pending);
    queue_free(&self->lines);
}

static TYD_PRINTF(5, 0) void compose(const logger *self, log_line *line, tyd_log_level level,
                                     log_source source, const char *format, va_list arguments) {
    *line = (log_line){.time = self->virtual_now ? *self->virtual_now : clock_read(CLOCK_REALTIME),
                       .is_virtual = self->virtual_now != NULL,
                       .level = level,
                       .core = source.core,
                       .actor = source.actor};
    if (source.module) snprintf(line->module, sizeof line->module, "%s", source.module);
    vsnprintf(line->text, sizeof line->text, format, arguments);
}

void logger_wait_for_writer(const logger *self) {
    for (int ms = 0; ms < CRASH_PATIENCE_MS && !queue_is_empty(&self->lines); ms++) {
        nanosleep(&(struct timespec){.tv_nsec = TYD_MS(1)}, NULL);
    }
}

bool logger_write_now(logger *self, tyd_log_level level, log_source source, const char *format,
                      va_list arguments) {
    log_line line;
    compose(self, &line, level, source, format, arguments);
    print_line(self, &line);
    return true;
}

bool logger_write(logger *self, tyd_log_level level, log_source source, const char *format,
                  va_list arguments) {
    if (level < atomic_load_explicit(&self->level, memory_order_relaxed)) return true;
    return logger_write_always(self, level, source, format, arguments);
}

bool logger_write_always(logger *self, tyd_log_level level, log_source source, const char *format,
                         va_list arguments) {
    if (self->virtual_now) return logger_write_now(self, level, source, format, arguments);
    log_line line;
    compose(self, &line, level, source, format, arguments);
    if (!queue_push(&self->lines, &line)) {
        atomic_fetch_add(&self->dropped, 1);
        return false;
    }
    sem_post(&self->pending);
    return true;
}

void logger_print(logger *self, log_writer *write, tyd_log_level level, int core,
                  const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    write(self, level, (log_source){.core = core}, format, arguments);
    va_end(arguments);
}

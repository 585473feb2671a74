/* Queues log lines, and writes them to standard error. */
#include "base/log.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/thread.h"

enum { QUEUED_LINES = 1024, ESCAPE_SIZE = 4, PREFIX_MAX = 160 };
#define CLOSE_PATIENCE TYD_SEC(2)

typedef struct {
    tyd_time time;
    tyd_log_level level;
    int core;
    char module[TYD_NAME_MAX + 1];
    char text[LOG_TEXT_MAX + 1];
} log_line;

static const char *level_name(tyd_log_level level) {
    static const char *const names[] = {"debug", "info", "warning", "error"};
    return names[MIN(level, TYD_LOG_ERROR) - TYD_LOG_DEBUG];
}

static char *put_time(char *out, tyd_time time, bool is_virtual) {
    struct timespec parts = time_to_timespec(time);
    int ms = (int)(parts.tv_nsec / TYD_MS(1));
    if (is_virtual) return out + sprintf(out, "+%lld.%03ds", (long long)parts.tv_sec, ms);

    struct tm utc;
    gmtime_r(&parts.tv_sec, &utc);
    out += strftime(out, PREFIX_MAX, "%Y-%m-%dT%H:%M:%S", &utc);
    return out + sprintf(out, ".%03dZ", ms);
}

/* Escapes control characters, so that no text can forge a line or steer a terminal. */
static char *put_escaped(char *out, const char *text) {
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        bool is_c1_control = at[0] == 0xc2 && at[1] >= 0x80 && at[1] <= 0x9f;
        if (is_c1_control) at++;
        if (is_c1_control || *at < ' ' || *at == 0x7f) {
            out += sprintf(out, "\\x%02x", *at);
        } else {
            *out++ = (char)*at;
        }
    }
    return out;
}

static void print_line(const logger *self, const log_line *line) {
    char text[PREFIX_MAX + ESCAPE_SIZE * (TYD_NAME_MAX + LOG_TEXT_MAX)];
    char *end = put_time(text, line->time, self->virtual_now != NULL);
    end += sprintf(end, " %s ", level_name(line->level));
    if (line->core != LOG_NO_CORE) end += sprintf(end, "[core %d] ", line->core);
    if (line->module[0]) end = stpcpy(put_escaped(end, line->module), ": ");
    end = put_escaped(end, line->text);
    *end++ = '\n';

    for (const char *at = text; at < end;) {
        ssize_t written = write(STDERR_FILENO, at, (size_t)(end - at));
        if (written < 0 && errno != EINTR) return;
        at += MAX(written, 0);
    }
}

static void print_queued(logger *self) {
    for (const log_line *line; (line = queue_peek(&self->lines)); queue_pop(&self->lines)) {
        print_line(self, line);
    }
    uint64_t dropped = atomic_exchange(&self->dropped, 0);
    if (dropped == 0) return;
    log_line line = {clock_read(CLOCK_REALTIME), TYD_LOG_WARNING, LOG_NO_CORE, "", ""};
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

tyd_status logger_open(logger *self, tyd_log_level level, const tyd_time *virtual_now) {
    *self = (logger){.level = MAX(level, TYD_LOG_DEBUG), .virtual_now = virtual_now};
    if (virtual_now) return TYD_OK;

    sem_init(&self->pending, 0, 0);
    if (queue_init(&self->lines, sizeof(log_line), QUEUED_LINES) &&
        thread_start(&self->writer, "tyd-log", run_writer, self) == 0) {
        return TYD_OK;
    }
    queue_free(&self->lines);
    return TYD_NO_MEMORY;
}

bool logger_close(logger *self) {
    if (self->virtual_now) return true;
    atomic_store(&self->is_closing, true);
    sem_post(&self->pending);
    struct timespec deadline = time_to_timespec(clock_read(CLOCK_REALTIME) + CLOSE_PATIENCE);
    return pthread_timedjoin_np(self->writer, NULL, &deadline) == 0;
}

void logger_free(logger *self) {
    if (self->virtual_now) return;
    sem_destroy(&self->pending);
    queue_free(&self->lines);
}

bool logger_write(logger *self, tyd_log_level level, log_source source, const char *format,
                  va_list arguments) {
    if (level < self->level) return true;
    log_line line = {.level = level, .core = source.core};
    line.time = self->virtual_now ? *self->virtual_now : clock_read(CLOCK_REALTIME);
    if (source.module) snprintf(line.module, sizeof line.module, "%s", source.module);
    vsnprintf(line.text, sizeof line.text, format, arguments);

    if (self->virtual_now) {
        print_line(self, &line);
        return true;
    }
    if (!queue_push(&self->lines, &line)) {
        atomic_fetch_add(&self->dropped, 1);
        return false;
    }
    sem_post(&self->pending);
    return true;
}

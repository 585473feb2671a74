/* Messages for the user, a line each on standard error, with control characters escaped. */
#include "report.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/utf8.h"

enum { MESSAGE_SIZE = 2048, PROBLEMS_SHOWN = 50 };

static bool is_control(uint32_t character) {
    return character < ' ' || (character >= 0x7f && character < 0xa0);
}

/* One write, so that the line stays whole among the runtime's. */
static void print_escaped(const char *text) {
    char line[MESSAGE_SIZE * sizeof "\\xff"];
    char *end = line;
    while (*text) {
        uint32_t character;
        size_t size = utf8_decode(text, &character);
        if (size == 0 || is_control(character)) {
            end += snprintf(end, sizeof "\\xff", "\\x%02x", (unsigned char)*text++);
        } else {
            end = mempcpy(end, text, size);
            text += size;
        }
    }
    *end++ = '\n';
    fwrite(line, 1, (size_t)(end - line), stderr);
}

TYD_PRINTF(2, 0) static void print_at(place where, const char *format, va_list values) {
    char message[MESSAGE_SIZE];
    const char *source = where.file ? where.file : "tickyard";
    int used = where.line ? snprintf(message, sizeof message, "%.1000s:%d: ", source, where.line)
                          : snprintf(message, sizeof message, "%.1000s: ", source);
    vsnprintf(message + used, sizeof message - (size_t)used, format, values);
    print_escaped(message);
}

void report(const char *format, ...) {
    va_list values;
    va_start(values, format);
    print_at(COMMAND_LINE, format, values);
    va_end(values);
}

bool report_flush_output(void) {
    if (fflush(stdout) == 0) return true;
    report("can't write to standard output: %s", strerror(errno));
    return false;
}

void problems_add(problems *self, place where, const char *format, ...) {
    if (++self->count > PROBLEMS_SHOWN) return;
    va_list values;
    va_start(values, format);
    print_at(where, format, values);
    va_end(values);
}

bool problems_finish(const problems *self) {
    if (self->count > PROBLEMS_SHOWN) {
        report("only the first %d of %zu problems are shown", PROBLEMS_SHOWN, self->count);
    }
    return self->count == 0;
}

/* Words and counts problems. */
#include "common/input/problems.h"

#include <stdio.h>
#include <string.h>

#include "common/utf8.h"

enum { MESSAGE_SIZE = 2048 };

static bool is_control(uint32_t character) {
    return character < ' ' || (character >= 0x7f && character < 0xa0);
}

/* One write, so that the line stays whole among the runtime's. */
void problems_print(void *context, bool is_warning, const char *text) {
    char line[MESSAGE_SIZE * sizeof "\\xff"];
    char *end = line;
    for (const char *last = text + strnlen(text, MESSAGE_SIZE - 1); text < last;) {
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

void problems_ignore(void *context, bool is_warning, const char *text) {}

static void emit(const problems *self, bool is_warning, const char *text) {
    (self->sink ? self->sink : problems_print)(self->context, is_warning, text);
}

void problems_add_list(problems *self, bool is_warning, place where, const char *format,
                       va_list values) {
    if (++*(is_warning ? &self->warnings : &self->count) > PROBLEMS_SHOWN) return;
    char line[sizeof ":-2147483648"] = "";
    if (where.line) snprintf(line, sizeof line, ":%d", where.line);
    char message[MESSAGE_SIZE];
    int used = snprintf(message, sizeof message, "%.1000s%s: %s",
                        where.file ? where.file : "tickyard", line, is_warning ? "warning: " : "");
    vsnprintf(message + used, sizeof message - (size_t)used, format, values);
    emit(self, is_warning, message);
}

void problems_add(problems *self, place where, const char *format, ...) {
    va_list values;
    va_start(values, format);
    problems_add_list(self, false, where, format, values);
    va_end(values);
}

void problems_warn(problems *self, place where, const char *format, ...) {
    va_list values;
    va_start(values, format);
    problems_add_list(self, true, where, format, values);
    va_end(values);
}

void problems_lack_memory(problems *self, place where) {
    if (self->lacked_memory) return;
    self->lacked_memory = true;
    problems_add(self, where, "out of memory");
}

bool problems_finish(const problems *self) {
    if (self->count > PROBLEMS_SHOWN) {
        char message[MESSAGE_SIZE];
        snprintf(message, sizeof message, "tickyard: only the first %d of %zu problems are shown",
                 PROBLEMS_SHOWN, self->count);
        emit(self, false, message);
    }
    return self->count == 0;
}

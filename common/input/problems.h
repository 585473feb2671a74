/* Gathers what is wrong with some input, so that checking can go on after the first fault. */
#pragma once

#include <stdarg.h>
#include <tickyard/base.h>

/* Where something was written. Zero means the command line; line 0, the file as a whole. */
typedef struct {
    const char *file;
    int line;
} place;

#define COMMAND_LINE ((place){0})

/* Takes one line: "FILE:LINE: message". */
typedef void problem_sink(void *context, bool is_warning, const char *text);

/* Past this many errors, or as many warnings, they are only counted. */
enum { PROBLEMS_SHOWN = 1000 };

/* Zero prints to standard error. */
typedef struct {
    size_t count; /* of errors */
    size_t warnings;
    bool lacked_memory;
    problem_sink *sink;
    void *context;
} problems;

void problems_add(problems *self, place where, const char *format, ...) TYD_PRINTF(3, 4);
void problems_warn(problems *self, place where, const char *format, ...) TYD_PRINTF(3, 4);
void problems_add_list(problems *self, bool is_warning, place where, const char *format,
                       va_list values) TYD_PRINTF(4, 0);

/* Adds that problem, the first time only. */
void problems_lack_memory(problems *self, place where);

/* Adds a problem if `block` is NULL, and yields it. */
static inline void *problems_need(problems *self, place where, void *block) {
    if (!block) problems_lack_memory(self, where);
    return block;
}

/* Says how many errors were left out. Returns whether there were none at all. */
bool problems_finish(const problems *self);

/* The sink that prints to standard error, with control characters escaped. */
problem_sink problems_print;
problem_sink problems_ignore;

/* Messages for the user, a line each on standard error, with control characters escaped. */
#pragma once

#include <tickyard/base.h>

/* Where something was written. Zero means the command line; line 0, the file as a whole. */
typedef struct {
    const char *file;
    int line;
} place;

#define COMMAND_LINE ((place){0})

/* Counts what is wrong with some input, so that checking can go on after the first fault. */
typedef struct {
    size_t count;
} problems;

void report(const char *format, ...) TYD_PRINTF(1, 2);

/* Flushes standard output. Returns false, after a report, if that fails. */
bool report_flush_output(void);

/* Prints "FILE:LINE: message" at once. After the first 50, problems are only counted. */
void problems_add(problems *self, place where, const char *format, ...) TYD_PRINTF(3, 4);

/* Says how many were left unprinted. Returns whether there were none at all. */
bool problems_finish(const problems *self);

/* One line of the log, and its two forms. */
#pragma once

#include <tickyard/runtime.h>

enum { LOG_TEXT_MAX = 400, LOG_NO_CORE = -1 };

/* Room for any line: an escape takes up to six bytes for one. */
enum { LOG_FORMATTED_MAX = 200 + 6 * (TYD_NAME_MAX + LOG_TEXT_MAX) };

typedef struct {
    tyd_time time; /* on the wall clock, or a simulation's */
    bool is_virtual;
    tyd_log_level level;
    int core;
    uint64_t actor;
    char module[TYD_NAME_MAX + 1];
    char text[LOG_TEXT_MAX + 1];
} log_line;

/* Returns the size, which takes in a final newline. It takes no lock, so a crash's report can use
 * it. */
size_t log_line_format(const log_line *line, tyd_log_format format, char out[LOG_FORMATTED_MAX]);

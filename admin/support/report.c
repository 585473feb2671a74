/* Messages for the user, a line each on standard error. */
#include "support/report.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

void report(const char *format, ...) {
    va_list values;
    va_start(values, format);
    problems_add_list(&(problems){0}, false, COMMAND_LINE, format, values);
    va_end(values);
}

bool report_flush_output(void) {
    if (fflush(stdout) == 0 && !ferror(stdout)) return true;
    report("can't write to standard output: %s", strerror(errno));
    return false;
}

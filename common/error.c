/* Fills in the tyd_error of a set-up call. */
#include "common/error.h"

#include <stdarg.h>
#include <stdio.h>

void error_write(tyd_error *error, const char *format, ...) {
    if (!error) return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
}

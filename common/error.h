/* Fills in the tyd_error of a set-up call. */
#pragma once

#include <tickyard/status.h>

/* `error` may be NULL. */
void error_write(tyd_error *error, const char *format, ...) TYD_PRINTF(2, 3);

/* Describes a failure, and yields its status: `return FAIL(error, TYD_INVALID, "...")`. */
#define FAIL(error, status, ...) (error_write(error, __VA_ARGS__), (tyd_status)(status))

#define FAIL_NO_MEMORY(error) FAIL(error, TYD_NO_MEMORY, "out of memory")

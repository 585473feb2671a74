/* Messages for the user, a line each on standard error. */
#pragma once

#include "common/input/problems.h"

void report(const char *format, ...) TYD_PRINTF(1, 2);

/* Flushes standard output. Returns false, after a report, if that fails. */
bool report_flush_output(void);

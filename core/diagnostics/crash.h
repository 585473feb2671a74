/* Writes a crash's report, from its signal's handler: with no lock, and no allocation. */
#pragma once

#include <signal.h>

#include "runtime/runtime.h"

/* The stack comes last and apart, since walking a damaged one may be the end of the process. */
void crash_report(struct thread_role role, int signal_number, const siginfo_t *info);
void crash_report_stack(struct thread_role role, const stack_trace *trace);

/* Logs a line for each frame, by logger_write or logger_write_now. */
void stack_log(logger *log, log_writer *write, int core, const stack_trace *trace);

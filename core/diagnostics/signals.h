/* The handlers for a crash's signals, and for the one that asks a core for its stack. A signal's
 * handler belongs to the whole process, so these are its only globals. */
#pragma once

#include <pthread.h>

#include "diagnostics/crash.h"

/* Only the first call in a process does anything. */
void signals_install(void);

/* Runs a thread's work with a spare stack for signals, so that an overflow can be reported. */
void signals_run_guarded(void (*work)(void *argument), void *argument);

/* False if the core's thread does not answer soon. */
bool signals_fetch_stack(pthread_t thread, struct stack_request *request);

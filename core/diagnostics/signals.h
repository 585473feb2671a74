/* The handlers for a crash's signals, and for the one that asks a core for its stack. A signal's
 * handler belongs to the whole process, so these are its only globals. */
#pragma once

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdbool.h>

#include "base/log.h"

enum { STACK_FRAMES_MAX = 32 };

/* What this thread is doing for a runtime, if anything. */
extern _Thread_local struct thread_role {
    struct core *core;
    const struct tyd_job *job;
    logger *reloading; /* that runtime's log */
} thread_role __attribute__((tls_model("initial-exec")));

typedef struct {
    int count;
    void *frames[STACK_FRAMES_MAX]; /* the first is where the signal came */
} stack_trace;

/* Where a core's thread leaves its stack for another. */
struct stack_request {
    _Atomic bool is_open;
    sem_t filled;
    stack_trace trace;
};

/* Only the first call in a process does anything. */
void signals_install(void);

/* Runs a thread's work with a spare stack for signals, so that an overflow can be reported. */
void signals_run_guarded(void (*work)(void *argument), void *argument);

/* False if the core's thread does not answer soon. */
bool signals_fetch_stack(pthread_t thread, struct stack_request *request);

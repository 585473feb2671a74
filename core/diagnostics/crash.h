/* Writes a crash's report, from its signal's handler: with no lock, and no allocation. */
#pragma once

#include <signal.h>

#include "job/workers.h"

enum { STACK_FRAMES_MAX = 32 };

/* What this thread is doing for a runtime, if anything. */
extern _Thread_local struct thread_role {
    const struct shard *shard;
    struct stack_request *stack_request; /* of that core */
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

/* The stack comes last and apart, since walking a damaged one may be the end of the process. */
void crash_report(struct thread_role role, int signal_number, const siginfo_t *info);
void crash_report_stack(struct thread_role role, const stack_trace *trace);

/* Logs a line for each frame, by logger_write or logger_write_now. */
void stack_log(logger *log, log_writer *write, int core, const stack_trace *trace);

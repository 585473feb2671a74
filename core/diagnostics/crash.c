/* Says what was running when the process crashed. */
#include "diagnostics/crash.h"

#include <stdio.h>

#include "diagnostics/code_address.h"
#include "scheduler/fiber.h"

enum { MESSAGES_RECALLED = 8 };

_Thread_local struct thread_role thread_role;

#define SAY(log, core, ...) logger_print(log, logger_write_now, TYD_LOG_ERROR, core, __VA_ARGS__)

void stack_log(logger *log, log_writer *write, int core, const stack_trace *trace) {
    for (int i = 0; i < trace->count && trace->frames[i]; i++) {
        char text[LOG_TEXT_MAX];
        /* A return address is past its call, and may be in the next function. */
        const char *address = (const char *)trace->frames[i] - (i > 0);
        logger_print(log, write, TYD_LOG_ERROR, core, "  #%d %s", i,
                     code_address_describe(address, text, sizeof text));
    }
}

static logger *log_of(struct thread_role role) {
    if (role.reloading) return role.reloading;
    return &(role.job ? role.job->home : role.shard)->shared->log;
}

static void report_core(const struct shard *shard, const char *cause, const void *address) {
    logger *log = &shard->shared->log;
    int core = (int)shard->core;
    char text[ACTIVITY_TEXT_SIZE];
    activity_entry last = activity_recall(&shard->activity, 0);
    bool is_in_game = atomic_load(&shard->activity.is_running) && last.handler;
    SAY(log, core, "crashed with %s, %s %s", cause, is_in_game ? "during" : "outside",
        is_in_game ? activity_describe(last, text) : "any handler");

    const struct fiber *fiber = shard->fibers.running;
    if (fiber && coroutine_guards(&fiber->coroutine, address)) {
        SAY(log, core, "its stack overflowed; the limit stack_bytes sets the size");
    }
    for (unsigned age = is_in_game; age < MESSAGES_RECALLED; age++) {
        activity_entry entry = activity_recall(&shard->activity, age);
        if (!entry.handler) break;
        SAY(log, core, "  before that: %s", activity_describe(entry, text));
    }
}

void crash_report(struct thread_role role, int signal_number, const siginfo_t *info) {
    logger_wait_for_writer(log_of(role));
    bool is_fault = info->si_code > 0;
    const void *address = is_fault ? info->si_addr : NULL;
    char cause[sizeof "SIGSEGV at 0x0123456789abcdef"];
    int length = snprintf(cause, sizeof cause, "SIG%.4s", sigabbrev_np(signal_number));
    if (is_fault)
        snprintf(cause + length, sizeof cause - (size_t)length, " at 0x%lx", (uintptr_t)address);

    if (role.reloading) {
        SAY(log_of(role), LOG_NO_CORE, "crashed with %s, while loading a module's new build",
            cause);
    } else if (role.job) {
        SAY(log_of(role), LOG_NO_CORE, "crashed with %s, during the work \"%s\", in module \"%s\"",
            cause, role.job->work->name, role.job->work->module->name);
    } else {
        report_core(role.shard, cause, address);
    }
}

void crash_report_stack(struct thread_role role, const stack_trace *trace) {
    int core = role.shard && !role.job ? (int)role.shard->core : LOG_NO_CORE;
    stack_log(log_of(role), logger_write_now, core, trace);
}

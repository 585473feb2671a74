/* Catches signals, and passes each on to whatever the program had for it. */
#include "diagnostics/signals.h"

#include <errno.h>
#include <execinfo.h>
#include <signal.h>

#include "base/clock.h"
#include "base/thread.h"

/* Ignored by default, passed on by debuggers, and of no other use to a game server. */
#define STACK_SIGNAL SIGURG
#define STACK_PATIENCE TYD_MS(200)

enum { SPARE_STACK_SIZE = 128 << 10, OWN_FRAMES_MAX = 8 };

static struct sigaction earlier[NSIG];
static _Atomic bool is_spent[NSIG];

static void *interrupted_at(const ucontext_t *context) {
#if defined(__x86_64__)
    return (void *)context->uc_mcontext.gregs[REG_RIP];
#else
    return (void *)context->uc_mcontext.pc;
#endif
}

static void take_trace(stack_trace *trace, const ucontext_t *context) {
    void *frames[OWN_FRAMES_MAX + STACK_FRAMES_MAX];
    int count = backtrace(frames, (int)COUNT_OF(frames));
    int first = 0;
    while (first < count && frames[first] != interrupted_at(context)) first++;
    if (first == count) first = 0;
    trace->count = MIN(count - first, STACK_FRAMES_MAX);
    memcpy(trace->frames, &frames[first], (size_t)trace->count * sizeof *frames);
}

/* False if the program has no function for it. */
static bool pass_on(int number, siginfo_t *info, void *context) {
    const struct sigaction *action = &earlier[number];
    if (action->sa_handler == SIG_DFL || action->sa_handler == SIG_IGN) return false;
    bool is_one_shot = (unsigned)action->sa_flags & SA_RESETHAND;
    if (is_one_shot && atomic_exchange(&is_spent[number], true)) return false;
    if (action->sa_flags & SA_SIGINFO) {
        action->sa_sigaction(number, info, context);
    } else {
        action->sa_handler(number);
    }
    return true;
}

static void on_stack_signal(int number, siginfo_t *info, void *context) {
    int saved_errno = errno;
    struct stack_request *request = thread_role.stack_request;
    if (request && atomic_exchange(&request->is_open, false)) {
        take_trace(&request->trace, context);
        sem_post(&request->filled);
    } else {
        pass_on(number, info, context);
    }
    errno = saved_errno;
}

/* Game code may have died holding any lock, so on the runtime's threads there is no going on. */
static void on_crash(int number, siginfo_t *info, void *context) {
    struct thread_role role = thread_role;
    thread_role = (struct thread_role){0};
    bool is_ours = role.shard || role.job || role.reloading;
    if (is_ours) {
        crash_report(role, number, info);
        stack_trace trace;
        take_trace(&trace, context);
        crash_report_stack(role, &trace);
    }
    if (pass_on(number, info, context) && !is_ours) return;

    /* A fault happens again on return, which leaves the core dump at its own instruction. */
    signal(number, SIG_DFL);
    if (info->si_code <= 0) raise(number);
}

static void catch_signal(int number, void (*handler)(int, siginfo_t *, void *)) {
    struct sigaction action = {.sa_sigaction = handler,
                               .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART};
    sigaction(number, NULL, &earlier[number]);
    sigaction(number, &action, NULL);
}

static void install(void) {
    /* The first call loads the unwinder, which a signal's handler must not do. */
    void *frame;
    backtrace(&frame, 1);
    static const int crashes[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
    for (size_t i = 0; i < COUNT_OF(crashes); i++) catch_signal(crashes[i], on_crash);
    catch_signal(STACK_SIGNAL, on_stack_signal);
}

void signals_install(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, install);
}

void signals_run_guarded(void (*work)(void *argument), void *argument) {
    sigset_t wanted;
    sigemptyset(&wanted);
    sigaddset(&wanted, STACK_SIGNAL);
    pthread_sigmask(SIG_UNBLOCK, &wanted, NULL);

    char spare[SPARE_STACK_SIZE];
    stack_t before;
    sigaltstack(NULL, &before);
    bool needs_spare = before.ss_flags & SS_DISABLE; /* a sanitizer brings its own */
    if (needs_spare) sigaltstack(&(stack_t){.ss_sp = spare, .ss_size = sizeof spare}, NULL);
    work(argument);
    if (needs_spare) sigaltstack(&before, NULL);
}

bool signals_fetch_stack(pthread_t thread, struct stack_request *request) {
    atomic_store(&request->is_open, true);
    pthread_kill(thread, STACK_SIGNAL);
    if (semaphore_wait_until(&request->filled, clock_monotonic() + STACK_PATIENCE)) return true;
    if (atomic_exchange(&request->is_open, false)) return false;
    /* It has begun after all. If it never ends, its next answer is only out of date. */
    return semaphore_wait_until(&request->filled, clock_monotonic() + STACK_PATIENCE);
}

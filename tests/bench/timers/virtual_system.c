/* Stands in for libc's clock and polling calls, so that a peer's event loop runs in virtual time
 * and, like the wheel, makes no system call. */
#include <dlfcn.h>
#include <sys/epoll.h>

#include "common/bench.h"
#include "common/stopwatch.h"
#include "timers/subject.h"

#define INTERPOSED __attribute__((visibility("default")))

static int read_real_clock(clockid_t clock, struct timespec *now) {
    static union {
        void *symbol;
        int (*call)(clockid_t, struct timespec *);
    } real;
    if (!real.symbol) real.symbol = dlsym(RTLD_NEXT, "clock_gettime");
    REQUIRE(real.symbol);
    return real.call(clock, now);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved */
INTERPOSED int clock_gettime(clockid_t clock, struct timespec *now) {
    if (clock == STOPWATCH_CLOCK) return read_real_clock(clock, now);
    *now = time_to_timespec(TYD_MS(virtual_now_ms));
    return 0;
}

INTERPOSED int epoll_wait(int poller, struct epoll_event *events, int capacity, int timeout_ms) {
    return 0;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

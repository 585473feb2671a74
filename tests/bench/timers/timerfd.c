/* The floor of timers.lateness: how late a thread wakes from a bare timerfd, tick after tick. */
#include <stdlib.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "base/clock.h"
#include "common/bench.h"

static tyd_time sleep_until(int timer, tyd_time due) {
    struct itimerspec setting = {.it_value = time_to_timespec(due)};
    uint64_t expirations;
    REQUIRE(timerfd_settime(timer, TFD_TIMER_ABSTIME, &setting, NULL) == 0);
    REQUIRE(read(timer, &expirations, sizeof expirations) == sizeof expirations);
    return clock_monotonic();
}

int main(int argc, char **argv) {
    bench_begin(argc, argv);
    size_t ticks = bench_number("ms");
    int64_t *lateness = bench_allocate(ticks, sizeof *lateness);
    int timer = timerfd_create(CLOCK_MONOTONIC, 0);
    REQUIRE(timer >= 0);

    /* Whole milliseconds, as the wheel's ticks are. One long delay makes several of them late. */
    tyd_time due = TYD_MS(clock_monotonic() / TYD_MS(1) + 2);
    for (size_t tick = 0; tick < ticks; tick++, due += TYD_MS(1)) {
        lateness[tick] = sleep_until(timer, due) - due;
        REQUIRE(lateness[tick] >= 0);
    }
    bench_report((double)bench_p99(lateness, ticks) / TYD_US(1));
    free(lateness);
    return 0;
}

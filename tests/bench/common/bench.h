/* What every benchmark program shares: its arguments, its checks, and its one figure of output. */
#pragma once

#include <tickyard/base.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Takes `PROGRAM WORKLOAD NAME=VALUE...` and returns WORKLOAD. From here on the process has a time
 * limit, so a lost message ends in a failure. */
const char *bench_begin(int argc, char **argv);

/* The value of a NAME=VALUE argument, which must be there. */
const char *bench_text(const char *name);
uint64_t bench_number(const char *name);

/* Prints the measurement. */
void bench_report(double figure);

__attribute__((noreturn)) void bench_fail(const char *format, ...) TYD_PRINTF(1, 2);

#define REQUIRE(condition)                        \
    (__builtin_expect(!!(condition), 1) ? (void)0 \
                                        : bench_fail("%s:%d: %s", __FILE__, __LINE__, #condition))

/* Zeroed, aligned to a cache line and already resident, so using it costs no page faults. */
void *bench_allocate(size_t count, size_t size);

int64_t bench_resident_bytes(void);

/* Sorts `samples`, and returns the one that 99% do not exceed. */
int64_t bench_p99(int64_t *samples, size_t count);

#ifdef __cplusplus
}
#endif

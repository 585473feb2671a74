/* What every benchmark program shares: its arguments, its checks, and its one figure of output. */
#include "common/bench.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/check.h"

/* The arena takes longest: 40 steps of up to 14 s. The driver waits a little more. */
enum { TIME_LIMIT_SECONDS = 580 };

static char **options; /* ends with NULL */

const char *bench_begin(int argc, char **argv) {
    if (argc < 2) bench_fail("give WORKLOAD NAME=VALUE...; `run.mjs --commands` shows examples");
    options = argv + 2;
    alarm(TIME_LIMIT_SECONDS);
    return argv[1];
}

const char *bench_text(const char *name) {
    size_t length = strlen(name);
    for (char **option = options; *option; option++) {
        if (strncmp(*option, name, length) == 0 && (*option)[length] == '=') {
            return *option + length + 1;
        }
    }
    bench_fail("the argument %s=VALUE is missing", name);
}

uint64_t bench_number(const char *name) {
    const char *text = bench_text(name);
    char *end;
    long long number = strtoll(text, &end, 10);
    if (*end != '\0' || number < 1) bench_fail("%s=%s is not a positive number", name, text);
    return (uint64_t)number;
}

void bench_report(double figure) {
    printf("%.3f\n", figure);
    fflush(stdout);
}

void bench_fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "%s: ", program_invocation_short_name);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    _exit(EXIT_FAILURE); /* other threads may still be running */
}

void *bench_allocate(size_t count, size_t size) {
    void *memory;
    REQUIRE(posix_memalign(&memory, CACHE_LINE, count * size) == 0);
    return memset(memory, 0, count * size);
}

int64_t bench_resident_bytes(void) {
    /* statm is cheaper, but only approximate. */
    FILE *file = fopen("/proc/self/smaps_rollup", "r");
    REQUIRE(file);
    char kibibytes[20];
    REQUIRE(fscanf(file, "%*[^\n] Rss: %19[0-9]", kibibytes) == 1);
    fclose(file);
    return strtoll(kibibytes, NULL, 10) * 1024;
}

static int compare_samples(const void *left, const void *right) {
    int64_t first = *(const int64_t *)left, second = *(const int64_t *)right;
    return (first > second) - (first < second);
}

int64_t bench_p99(int64_t *samples, size_t count) {
    REQUIRE(count > 0);
    qsort(samples, count, sizeof *samples, compare_samples);
    return samples[(count * 99 + 99) / 100 - 1];
}

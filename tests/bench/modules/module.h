/* What the benchmark modules share: sizes from settings, checked calls, and how a run ends. */
#pragma once

#include <signal.h>
#include <tickyard/tickyard.h>
#include <time.h>
#include <unistd.h>

#include "common/bench.h"

#define FINISHED_SIGNAL SIGUSR1

/* A mailbox limit that no workload reaches. */
enum { ROOM_FOR_ALL = 1 << 24 };

/* The director's opcodes come first, then a workload's own. */
enum { OP_FIRST = 1000, OP_FIRST_OWN = 1010, OP_LAST = 1099 };

#define BENCH_MODULE(...) TYD_MODULE(.opcodes = TYD_OPCODES({OP_FIRST, OP_LAST}), __VA_ARGS__)

#define SIZE_SETTING(key) \
    { .name = (key), .kind = TYD_INTEGER, .min = 1, .max = INT32_MAX }

/* A handler for the workloads' one kind of message: an opcode and one integer. */
#define INTEGER_HANDLER(code, handler) \
    { .opcode = (code), .fn = (handler), .size = sizeof(uint64_t) }

#define REQUIRE_OK(call) require_status(call, __FILE__, __LINE__)

static inline void require_status(tyd_status status, const char *file, int line) {
    if (status != TYD_OK) bench_fail("%s:%d: %s", file, line, tyd_status_text(status));
}

static inline uint64_t size_setting(const tyd_ctx *ctx, const char *name) {
    return (uint64_t)tyd_setting_integer(ctx, name);
}

static inline uint64_t integer_of(const tyd_msg *msg) {
    return *(const uint64_t *)msg->body.data;
}

static inline tyd_status send_integer(tyd_ctx *ctx, tyd_actor to, uint16_t opcode, uint64_t value) {
    REQUIRE_OK(tyd_send(ctx, to, opcode, TYD_BODY(value)));
    return TYD_OK;
}

static inline tyd_actor spawn_on(tyd_ctx *ctx, uint64_t core, const char *type, tyd_bytes state) {
    tyd_spawn_def def = {
        .type = type, .state = state, .place = TYD_ON_CORE, .core = (uint32_t)core};
    tyd_actor actor;
    REQUIRE_OK(tyd_spawn(ctx, &def, &actor));
    return actor;
}

/* getrusage counts in the kernel's ticks, which are too coarse for a small world. */
static inline double thread_cpu_seconds(void) {
    struct timespec used;
    REQUIRE(clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used) == 0);
    return (double)used.tv_sec + (double)used.tv_nsec / 1e9;
}

/* Prints the measurement, and has the host stop the runtime. */
static inline tyd_status finish(double figure) {
    bench_report(figure);
    REQUIRE(kill(getpid(), FINISHED_SIGNAL) == 0);
    return TYD_OK;
}

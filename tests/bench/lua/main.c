/* Runs workloads.lua on one core: `bench_lua call|bytes|pause|reload NAME=VALUE...`. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <tickyard/tickyard.h>

#include "common/bench.h"
#include "common/stopwatch.h"

enum { OP_CALL = 1010, OP_SPAWN_MEMBERS, OP_SPAWN_HEROES, OP_FIGHT };

enum { HERO_BYTES = 340 }; /* at least */

static tyd_runtime *runtime;

static void run(uint16_t opcode, uint64_t count) {
    char digits[sizeof "18446744073709551615"];
    snprintf(digits, sizeof digits, "%" PRIu64, count);
    tyd_bytes reply;
    REQUIRE(tyd_runtime_call(runtime, tyd_runtime_find(runtime, "director"), opcode,
                             tyd_text(digits), TYD_FOREVER, &reply) == TYD_OK);
    REQUIRE(reply.size == strlen(digits) && memcmp(reply.data, digits, reply.size) == 0);
    tyd_runtime_release(reply);
}

static int64_t metric(const char *name) {
    int64_t value;
    REQUIRE(tyd_metric_read(runtime, 0, name, &value) == TYD_OK);
    return value;
}

static void spawn_all(uint16_t opcode) {
    run(opcode, bench_number("actors"));
    REQUIRE(tyd_runtime_drain_all(runtime, TYD_FOREVER) == TYD_OK);
    REQUIRE((uint64_t)metric("actors") == bench_number("actors") + 1);
}

static double time_calls(void) {
    stopwatch watch = {0};
    run(OP_CALL, bench_number("laps"));
    for (uint64_t round = 0; round < bench_number("rounds"); round++) {
        stopwatch_start(&watch);
        run(OP_CALL, bench_number("laps"));
        stopwatch_stop(&watch, bench_number("laps"));
    }
    return stopwatch_mean(&watch);
}

static double weigh_actors(void) {
    int64_t before = bench_resident_bytes();
    spawn_all(OP_SPAWN_MEMBERS);
    return (double)(bench_resident_bytes() - before) / (double)bench_number("actors");
}

typedef struct {
    tyd_bucket buckets[TYD_BUCKETS_MAX];
    size_t count;
} step_times;

static void read_steps(step_times *steps) {
    REQUIRE(tyd_histogram_read(runtime, 0, "step_time", steps->buckets, &steps->count) == TYD_OK);
}

/* In milliseconds. */
static double worst_step_since(const step_times *before) {
    static step_times now;
    read_steps(&now);
    size_t old = before->count;
    while (old > 0 && memcmp(&now.buckets[now.count - 1], &before->buckets[old - 1],
                             sizeof(tyd_bucket)) == 0) {
        now.count--;
        old--;
    }
    return (double)now.buckets[now.count - 1].max / TYD_MS(1);
}

/* The core is kept busy throughout. */
static double worst_pause(bool reloads) {
    static step_times before;
    spawn_all(OP_SPAWN_HEROES);
    read_steps(&before);
    if (reloads) {
        REQUIRE(tyd_runtime_reload(runtime, &(tyd_reload_def){.name = "workloads"}, 1, NULL,
                                   NULL) == TYD_OK);
        run(OP_FIGHT, bench_number("laps"));
        return worst_step_since(&before);
    }
    for (int64_t last = metric("lua_collections") + 3; metric("lua_collections") < last;) {
        run(OP_FIGHT, bench_number("laps"));
        REQUIRE((uint64_t)metric("lua_bytes") >= HERO_BYTES * bench_number("actors"));
    }
    return worst_step_since(&before);
}

int main(int argc, char **argv) {
    const char *workload = bench_begin(argc, argv);
    tyd_error error;
    if (tyd_runtime_create(&(tyd_runtime_def){.cores = 1, .log_level = TYD_LOG_WARNING}, &runtime,
                           &error) != TYD_OK ||
        tyd_runtime_load(runtime, &(tyd_load_def){.path = WORKLOADS}, &error) != TYD_OK ||
        tyd_runtime_start(runtime, &error) != TYD_OK)
        bench_fail("%s", error.message);
    bench_report(strcmp(workload, "call") == 0    ? time_calls()
                 : strcmp(workload, "bytes") == 0 ? weigh_actors()
                                                  : worst_pause(strcmp(workload, "reload") == 0));
    tyd_runtime_destroy(runtime);
    return 0;
}

/* The timer workloads on a virtual clock, the same for whichever library is linked in. */
#include <string.h>

#include "common/bench.h"
#include "common/check.h"
#include "common/stopwatch.h"
#include "timers/population.h"

enum { STALL_REPEATS = 5 };

static void fire_round(population *timers, stopwatch *watch) {
    stopwatch_start(watch);
    population_start(timers);
    population_expire(timers);
    stopwatch_stop(watch, timers->count);
    population_check_fired(timers);
}

/* The jump past the last deadline is timed, so a lazy cancel pays for its clearing up. */
static void cancel_round(population *timers, stopwatch *watch) {
    population_start(timers);
    stopwatch_start(watch);
    population_cancel(timers);
    population_advance(timers, timers->span_ms);
    stopwatch_stop(watch, timers->count);
    population_check_silent(timers);
}

static void rearm_round(population *timers, stopwatch *watch) {
    population_start(timers);
    stopwatch_start(watch);
    population_rearm(timers);
    stopwatch_stop(watch, timers->count);
    population_expect_later(timers);
    population_expire(timers);
    population_check_fired(timers);
}

static double time_rounds(population *timers, void (*round)(population *, stopwatch *)) {
    /* As on a server that has been up a while: storage is grown, and free slots are shuffled. */
    population_open(timers);
    cancel_round(timers, &(stopwatch){0});

    stopwatch watch = stopwatch_for(bench_number("ms"));
    round(timers, &watch);
    while (stopwatch_wants_more(&watch)) {
        population_draw(timers);
        round(timers, &watch);
    }
    return stopwatch_mean(&watch);
}

/* Each repeat opens the subject afresh at the same time. A stall of its own then falls on the same
 * tick in all of them, and only the machine's noise is dropped. */
static void keep_best_ticks(population *timers, tyd_duration *best) {
    population_open(timers);
    population_start(timers);
    for (uint32_t tick = 1; tick <= timers->span_ms; tick++) {
        tyd_time began = stopwatch_now();
        population_advance(timers, tick);
        tyd_duration took = stopwatch_now() - began;
        if (best[tick] == 0 || took < best[tick]) best[tick] = took;
    }
    population_check_fired(timers);
    subject_close();
}

static double measure_stall(population *timers) {
    tyd_duration *best = bench_allocate(timers->span_ms + 1, sizeof *best);
    for (int repeat = 0; repeat < STALL_REPEATS; repeat++) keep_best_ticks(timers, best);

    tyd_duration worst = 0, firing_total = 0;
    size_t firing_ticks = 0;
    for (uint32_t tick = 1; tick <= timers->span_ms; tick++) worst = MAX(worst, best[tick]);
    while (timers->due_ms[firing_ticks]) firing_total += best[timers->due_ms[firing_ticks++]];
    return (double)worst * (double)firing_ticks / (double)firing_total;
}

/* The owners are resident already, so the handles in them are added by size. */
static double measure_bytes(population *timers) {
    int64_t before = bench_resident_bytes();
    population_open(timers);
    population_start(timers);
    int64_t grown = bench_resident_bytes() - before;
    population_expire(timers);
    population_check_fired(timers);
    return (double)grown / timers->count + (double)subject_handle_size;
}

static double measure(const char *workload, population *timers) {
    if (strcmp(workload, "fire") == 0) return time_rounds(timers, fire_round);
    if (strcmp(workload, "cancel") == 0) return time_rounds(timers, cancel_round);
    if (strcmp(workload, "rearm") == 0) return time_rounds(timers, rearm_round);
    if (strcmp(workload, "stall") == 0) return measure_stall(timers);
    if (strcmp(workload, "bytes") == 0) return measure_bytes(timers);
    bench_fail("there is no workload called %s", workload);
}

int main(int argc, char **argv) {
    const char *workload = bench_begin(argc, argv);
    static population timers;
    timers = population_create((uint32_t)bench_number("timers"), (uint32_t)bench_number("span_ms"));
    bench_report(measure(workload, &timers));
    return 0;
}

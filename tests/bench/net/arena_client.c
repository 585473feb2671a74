/* Adds the demo's bots to the arena, a step at a time, until replies come too late or a bot fails.
 * Reports a second of the core over the most players that were served in time. */
#include <stdio.h>
#include <sys/eventfd.h>

#include "bots/demo_bots.h"
#include "common/bench.h"
#include "net/client.h"

/* Plays one spell, and returns the players if they were served in time, or else 0. */
static size_t serve_spell(demo_bots *bots, tyd_duration spell, uint64_t *failures) {
    tyd_duration cpu = client_server_cpu();
    const demo_bots_figures *seen = demo_bots_play(bots, spell);
    uint64_t p99 = histogram_quantile(&seen->reply_times, 0.99);
    fprintf(stderr, "%zu players: p99 %.1f ms, %.0f%% of the CPU\n", seen->playing,
            (double)p99 / TYD_MS(1), 100.0 * (double)(client_server_cpu() - cpu) / (double)spell);
    *failures += seen->failures;
    return p99 > 0 && p99 <= (uint64_t)TYD_SEC(1) / bench_number("ai_hertz") ? seen->playing : 0;
}

/* The median of three, so that one stall of the machine does not end the run. */
static size_t serve_step(demo_bots *bots, tyd_duration spell) {
    uint64_t failures = demo_bots_play(bots, spell)->failures;
    size_t first = serve_spell(bots, spell, &failures),
           second = serve_spell(bots, spell, &failures);
    size_t served = !first == !second ? second : serve_spell(bots, spell, &failures);
    return failures == 0 ? served : 0;
}

int main(int argc, char **argv) {
    bench_begin(argc, argv);
    size_t step = bench_number("step"), most = bench_number("players"), best = 0;
    tyd_duration spell = TYD_MS((int64_t)bench_number("spell_ms"));
    demo_bots *bots;
    REQUIRE(demo_bots_create(bench_text("address"), most, NULL, eventfd(0, 0), &bots, NULL) ==
            TYD_OK);
    for (size_t count = step; count <= most; count += step) {
        demo_bots_add(bots, step, spell / 2);
        size_t served = serve_step(bots, spell);
        if (served == 0) break;
        best = served;
    }
    demo_bots_destroy(bots);
    REQUIRE(best > 0);
    bench_report(1e6 / (double)best);
    return 0;
}

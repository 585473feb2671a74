/* Changes a running game at random, from many seeds. */
#include <criterion/criterion.h>
#include <stdlib.h>
#include <tickyard/sim.h>

#include "common/check.h"
#include "support/churn.h"
#include "support/seed_log.h"

enum { SEEDS = 25, CHANGES = 40 };

TestSuite(reload_seeds, .init = keep_log, .fini = restore_log);

static uint64_t run(uint64_t seed, int changes) {
    begin_log(seed);
    unsigned random = (unsigned)seed;
    tyd_limits limits = {.awaits = seed % 3 ? 0 : 16, .uncommitted_bytes = seed % 5 ? 0 : 2048};
    tyd_sim_def def = {seed, 1 + seed % 4, .limits = &limits, .stalls = TYD_MS(seed / 4 % 3)};
    tyd_sim *sim;
    CHECK(tyd_sim_create(&def, &sim, NULL) == TYD_OK);
    tyd_runtime *runtime = tyd_sim_runtime(sim);
    CHECK(tyd_runtime_load(runtime, &(tyd_load_def){.module = churn_begin(seed)}, NULL) == TYD_OK);
    CHECK(tyd_runtime_start(runtime, NULL) == TYD_OK);
    tyd_sim_set_store(sim, TYD_SIM_STORE_SOUND, TYD_MS(seed % 3));
    for (int i = 0; i < changes; i++) {
        tyd_sim_advance(sim, TYD_MS(rand_r(&random) % 8));
        churn_change(runtime);
    }
    churn_calm(runtime);
    tyd_sim_advance(sim, TYD_SEC(300));
    CHECK(churn_is_settled() && churn_has_all_gold(runtime));
    tyd_module_info info;
    for (size_t i = 0; tyd_module_read(runtime, i, &info) == TYD_OK; i++)
        CHECK(info.older_builds == 0);
    tyd_sim_destroy(sim);
    return churn_end();
}

Test(reload_seeds, nothing_is_lost_and_whatever_starts_stops) {
    const char *given = getenv("TICKYARD_SEEDS");
    uint64_t seeds = given ? strtoull(given, NULL, 10) : SEEDS, handled = 0;
    for (uint64_t seed = 1; seed <= seeds; seed++) handled += run(seed, CHANGES);
    cr_assert(handled > 20 * seeds);
}

Test(reload_seeds, nor_in_a_thousand_changes) {
    cr_assert(run(7, 1000) > 1000);
}

/* Runs the market from many seeds, through evictions, reloads, stalls, faults, stops and crashes.
 */
#include "support/market.h"

#include <criterion/criterion.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <tickyard/metrics.h>

#include "persist/directory.h"
#include "runtime/runtime.h"
#include "support/seed_log.h"

enum { SEEDS = 40, LIVES = 3, ROUNDS = 30 };

TestSuite(market, .init = keep_log, .fini = restore_log);

/* Some run must have counted each of these. */
static struct {
    const char *name;
    int64_t total;
} hard_cases[] = {{.name = "transactions_rerun"},
                  {.name = "transactions_undone"},
                  {.name = "deadlocks"},
                  {.name = "request_timeouts"},
                  {.name = "mail_handled"},
                  {.name = "durable_timers_failed"},
                  {.name = "limit_uncommitted_bytes"},

                  {.name = "store_failures"},
                  {.name = "actors_failed"}};

static int64_t metric_of(tyd_sim *sim, const char *name) {
    int64_t value;
    MUST(tyd_metric_read(tyd_sim_runtime(sim), TYD_ALL_CORES, name, &value) == TYD_OK);
    return value;
}

static tyd_sim *begin_life(const char *folder, unsigned *random, int life) {
    tyd_limits limits = {.persistent_actors = rand_r(random) % 2 ? 2 : 0,
                         .uncommitted_bytes = rand_r(random) % 3 ? 0 : 2048,
                         .mailbox = rand_r(random) % 4 ? 0 : 4,
                         .awaits = rand_r(random) % 4 ? 0 : 16,
                         .crossing = rand_r(random) % 4 ? 0 : 6,
                         .hold_timeout = TYD_MS(15),
                         .save_interval = rand_r(random) % 2 ? TYD_MS(20) : 0};
    tyd_sim_def def = {(uint64_t)rand_r(random), .cores = 1 + rand_r(random) % 4, .limits = &limits,
                       .stalls = TYD_MS(rand_r(random) % 3), .data = folder};
    if (life == LIVES) limits.save_interval = 0; /* it is a long one */
    tyd_sim *sim;
    MUST(tyd_sim_create(&def, &sim, NULL) == TYD_OK);
    tyd_sim_set_wall_time(sim, TYD_DAYS(20000) + life * TYD_SEC(3600));
    market_load(tyd_sim_runtime(sim));
    tyd_error error;
    if (tyd_runtime_start(tyd_sim_runtime(sim), &error) != TYD_OK)
        market_fail(error.message, __FILE__, __LINE__);
    return sim;
}

static void trade(tyd_sim *sim, unsigned *random) {
    for (int round = 0; round < ROUNDS; round++) {
        for (int left = rand_r(random) % 4; left > 0; left--) market_stir(sim, rand_r(random));
        int upset = rand_r(random) % 40;
        if (upset < 8) tyd_sim_set_store(sim, TYD_SIM_STORE_SOUND, TYD_MS(upset % 4));
        if (upset == 8) tyd_sim_set_store(sim, TYD_SIM_STORE_FULL + rand_r(random) % 2, 0);
        if (upset == 9) market_reload(tyd_sim_runtime(sim));
        tyd_sim_advance(sim, upset < 2 ? TYD_MS(1100) : TYD_US(rand_r(random) % 6000));
    }
}

static void check_that_nothing_is_left(tyd_sim *sim) {
    tyd_runtime *runtime = tyd_sim_runtime(sim);
    MUST(atomic_load(&runtime->persistence.mail_bytes) == 0);
    for (uint32_t core = 0; core < runtime->shared.core_count; core++) {
        const struct directory *keys = &runtime->cores[core].records.directory;
        REGISTRY_FOR_EACH (each, &keys->entries, const struct key_entry) MUST(each->pins == 0);
    }
    /* One that is paused, or waits for a decision, would not have left memory. */
    static const char *const gauges[] = {"persistent_actors", "awaits",  "mailbox_depth",
                                         "uncommitted_bytes", "unsaved", "mail_stuck",
                                         "store_requests",    "requests"};
    for (size_t i = 0; i < COUNT_OF(gauges); i++) {
        if (metric_of(sim, gauges[i]) != 0) market_fail(gauges[i], __FILE__, __LINE__);
    }
}

static void settle(tyd_sim *sim) {
    market.is_calm = true;
    tyd_sim_set_store(sim, TYD_SIM_STORE_SOUND, 0);
    tyd_sim_advance(sim, TYD_SEC(400));
    check_that_nothing_is_left(sim);
    market.is_calm = false;
}

static void end_life(tyd_sim *sim, bool crashes) {
    for (size_t i = 0; i < COUNT_OF(hard_cases); i++)
        hard_cases[i].total += metric_of(sim, hard_cases[i].name);
    market.has_crashed |= crashes;
    tyd_sim_set_store(sim, crashes ? TYD_SIM_STORE_DOWN : TYD_SIM_STORE_SOUND, TYD_MS(1));
    tyd_error error;
    if (tyd_runtime_stop(tyd_sim_runtime(sim), &error) != TYD_OK && !crashes)
        market_fail(error.message, __FILE__, __LINE__);
    tyd_sim_destroy(sim);
}

static void remove_store(const char *folder) {
    static const char *const files[] = {"store.db", "store.db-wal", "store.db-shm", "store.lock",
                                        ""};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%s", folder, files[i]);
        remove(path);
    }
}

static void run(uint64_t seed) {
    begin_log(seed);
    /* No sync takes any time there. */
    char in_memory[] = "/dev/shm/tickyard-XXXXXX", on_disk[] = "/tmp/tickyard-XXXXXX";
    const char *folder = mkdtemp(in_memory) ? in_memory : mkdtemp(on_disk);
    MUST(folder);
    unsigned random = (unsigned)seed;
    memset(&market, 0, sizeof market);
    for (int life = 0; life < LIVES; life++) {
        tyd_sim *sim = begin_life(folder, &random, life);
        trade(sim, &random);
        if (rand_r(&random) % 4 == 0) settle(sim);
        end_life(sim, rand_r(&random) % 2);
    }
    tyd_sim *sim = begin_life(folder, &random, LIVES);
    settle(sim);
    market.is_calm = true;
    market_audit(sim);
    end_life(sim, false);
    remove_store(folder);
}

static uint64_t number_from(const char *variable, uint64_t usual) {
    const char *text = getenv(variable);
    return text ? strtoull(text, NULL, 10) : usual;
}

/* TICKYARD_SEEDS asks for more, and TICKYARD_FIRST_SEED for others. */
Test(market, keeps_just_what_it_should_from_every_seed) {
    uint64_t first = number_from("TICKYARD_FIRST_SEED", 0), deeds = 0, gem_counts = 0;
    for (uint64_t seed = first; seed < first + number_from("TICKYARD_SEEDS", SEEDS); seed++) {
        run(seed);
        deeds += market.deed_count;
        gem_counts += market.gem_counts;
    }
    printf("%lu deeds, %lu counts of the gems", deeds, gem_counts);
    for (size_t i = 0; i < COUNT_OF(hard_cases); i++)
        printf(", %ld %s", hard_cases[i].total, hard_cases[i].name);
    printf("\n");
    cr_assert(gem_counts > 0);
    for (size_t i = 0; i < COUNT_OF(hard_cases); i++)
        cr_assert(hard_cases[i].total > 0, "no run had any %s", hard_cases[i].name);
}

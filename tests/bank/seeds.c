/* Runs the bank from many seeds, and restarts it from the files that each commit has left. Only a
 * commit changes them, so one restart stands for a crash at any instant until the next. */
#include <criterion/criterion.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/random.h"
#include "common/check.h"
#include "life.h"

enum { SEEDS = 200, CROWDED_SEEDS = 1200, FIRST_OPERATIONS = 18, LATER_OPERATIONS = 5 };

static struct {
    life_counts lives;
    uint64_t crashes;
    uint64_t crashes_in_recovery;
    uint64_t histories;
    uint64_t held_answers; /* of changes that were on the disk at a crash */
    uint64_t dropped;
} seen;

static char folder[PATH_MAX];
static char how_to_repeat[80];
static tyd_log_level log_level = TYD_LOG_ERROR;

/* The folder is left, to be looked at. */
static void name_seed(int signal_number) {
    signal(signal_number, SIG_DFL);
    if (write(STDERR_FILENO, how_to_repeat, strlen(how_to_repeat)) >= 0) raise(signal_number);
}

static void set_up(void) {
    folder_make(folder, "/dev/shm");
    signal(SIGABRT, name_seed);
}

static void tear_down(void) {
    folder_remove(folder);
}

TestSuite(seeds, .init = set_up, .fini = tear_down);

/* Each restart has cores, stalls and limits of its own. */
static life *live(random_source *random, life_def def, const disk_image *disk,
                  const history *past) {
    static const tyd_duration latencies[] = {0, TYD_US(100), TYD_MS(1), TYD_MS(8)};
    /* Clearing the usual room for names and posts would be half of a restart's time. */
    tyd_limits limits = {.names = 64, .posts = 16, .idle_timeout = TYD_FOREVER};
    if (random_below(random, 3) == 0)
        limits.persistent_actors = 1 + (int64_t)random_below(random, def.accounts - 1);
    if (random_below(random, 3) == 0) limits.uncommitted_bytes = 1024;
    def.sim = (tyd_sim_def){.log_level = log_level, .limits = &limits, .data = folder};
    def.sim.seed = random_next(random);
    def.sim.cores = 1 + (uint32_t)random_below(random, 4);
    def.sim.stalls = random_below(random, 2) ? TYD_MS(2) : 0;
    def.latency = latencies[random_below(random, COUNT_OF(latencies))];
    def.has_bad_disk = def.operations > 0 && random_below(random, 3) == 0;
    def.has_reloads = random_below(random, 4) == 0;
    life *done = life_run(&def, disk, past, &seen.lives);
    judgement found = history_require(&done->history, &done->last);
    seen.histories++;
    seen.dropped += found.unanswered_dropped;
    return done;
}

static history history_until(const life *crashed, uint64_t moment) {
    history past = crashed->history;
    history_crash(&past, moment);
    return past;
}

/* The last instant before the next commit, when all the answers of this one have gone out. */
static uint64_t last_moment(const life *crashed, size_t point) {
    return point + 1 < crashed->point_count ? crashed->points[point + 1].moment
                                            : crashed->history.now;
}

static life *recover(random_source *random, uint32_t accounts, const life *crashed, size_t point) {
    history late = history_until(crashed, last_moment(crashed, point));
    life *next =
        live(random, (life_def){.accounts = accounts}, &crashed->points[point].disk, &late);
    history early = history_until(crashed, crashed->points[point].moment);
    seen.held_answers += history_require(&early, &next->last).unanswered_kept;
    seen.histories++;
    return next;
}

/* A recovery that has mail to deliver is crashed in turn, after each of its own commits. */
static void crash_at_each_commit(random_source *random, uint32_t accounts, const life *crashed) {
    for (size_t point = 0; point < crashed->point_count; point++) {
        life *recovery = recover(random, accounts, crashed, point);
        seen.crashes++;
        for (size_t again = 1; recovery->has_redelivered && again < recovery->point_count;
             again++) {
            life *second = recover(random, accounts, recovery, again);
            CHECK(memcmp(&second->last, &recovery->last, sizeof second->last) == 0);
            seen.crashes_in_recovery++;
            life_free(second);
        }
        life_free(recovery);
    }
}

/* After one of the crashes, business goes on while the mail is delivered again. */
static uint64_t run_seed(uint64_t seed) {
    snprintf(how_to_repeat, sizeof how_to_repeat, "to repeat this, set TICKYARD_SEED=%" PRIu64 "\n",
             seed);
    random_source random = {hash_mix(seed)};
    life_def def = {.accounts = 2 + seed % (ACCOUNTS_MAX - 1), .operations = FIRST_OPERATIONS};
    def.in_flight = 3 + (uint32_t)random_below(&random, 8);
    life *first = live(&random, def, &(disk_image){0}, &(history){.first = balances_at_first()});
    crash_at_each_commit(&random, def.accounts, first);

    size_t point = random_below(&random, first->point_count);
    history past = history_until(first, last_moment(first, point));
    def.operations = LATER_OPERATIONS;
    life *second = live(&random, def, &first->points[point].disk, &past);
    crash_at_each_commit(&random, def.accounts, second);

    uint64_t trace = first->trace ^ second->trace;
    life_free(first);
    life_free(second);
    return trace;
}

static void require_reached(const char *what, uint64_t count) {
    printf("%10" PRIu64 " %s\n", count, what);
    cr_expect(count > 0, "there were no %s", what);
}

/* TICKYARD_SEEDS says how many, and TICKYARD_SEED the first. That alone runs one, with its log. */
Test(seeds, keep_every_promise_through_a_crash_at_each_commit) {
    const char *wanted = getenv("TICKYARD_SEEDS"), *given = getenv("TICKYARD_SEED");
    uint64_t first = given ? strtoull(given, NULL, 10) : 0;
    if (given && !wanted) {
        log_level = TYD_LOG_INFO;
        run_seed(first);
        return;
    }
    uint64_t seeds = wanted ? strtoull(wanted, NULL, 10) : SEEDS;
    for (uint64_t seed = first; seed < first + seeds; seed++) run_seed(seed);
    const life_counts *lives = &seen.lives;
    require_reached("seeds", seeds);
    require_reached("crashes", seen.crashes);
    require_reached("crashes during a recovery", seen.crashes_in_recovery);
    require_reached("histories checked", seen.histories);
    require_reached("balances read", lives->acknowledged[0]);
    require_reached("transfers", lives->acknowledged[OP_TRANSFER - OP_BALANCE]);
    require_reached("gifts", lives->acknowledged[OP_GIVE - OP_BALANCE]);
    require_reached("payments", lives->acknowledged[OP_PAY - OP_BALANCE]);
    require_reached("refusals", lives->refusals);
    require_reached("errors from a bad disk", lives->store_failures);
    require_reached("pauses at the uncommitted_bytes limit", lives->backlog_pauses);
    require_reached("reruns", lives->reruns);
    require_reached("evictions", lives->evictions);
    require_reached("reloads", lives->reloads);
    require_reached("messages delivered after a restart", lives->redeliveries);
    require_reached("changes kept whose answers were held", seen.held_answers);
    require_reached("unanswered changes dropped", seen.dropped);
}

/* With no crashes there is time for many more deadlocks. Transactions that give way to each other
 * in turn may get free by luck, so their reruns are counted too. */
Test(seeds, finish_a_crowd_of_transactions_that_cross) {
    for (uint64_t seed = 0; seed < CROWDED_SEEDS; seed++) {
        snprintf(how_to_repeat, sizeof how_to_repeat, "in crowded seed %" PRIu64 "\n", seed);
        life_def def = {.accounts = 2 + seed % 2, .operations = 60, .in_flight = 12};
        uint64_t earlier = seen.lives.reruns;
        life_free(live(&(random_source){hash_mix(seed)}, def, &(disk_image){0},
                       &(history){.first = balances_at_first()}));
        CHECK(seen.lives.reruns - earlier <= 3 * (uint64_t)def.operations);
    }
    cr_assert_gt(seen.lives.reruns, CROWDED_SEEDS);
}

Test(seeds, give_one_trace_each) {
    for (uint64_t seed = 0; seed < 4; seed++) {
        uint64_t trace = run_seed(seed);
        cr_assert_eq(run_seed(seed), trace);
        cr_assert_neq(run_seed(seed + 4), trace);
    }
}

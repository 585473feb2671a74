/* The shipped leaderboard on one core: `bench_leaderboard update|rank|load|pause|bytes NAME=VALUE`.
 */
#include "common/stopwatch.h"
#include "modules/module.h"
#include "store/plan.h"
#include "tickyard/leaderboard.tyd.h"

#define BOARD "leaderboard", tyd_text("points")

enum { OP_FILL = OP_FIRST_OWN, OP_UPDATE, OP_RANK, OP_CHECK };
enum { ROUND = 1000, SCORES = 1000000000 };

static tyd_runtime *runtime;
static uint64_t entries;
static int64_t *scores; /* what the board should have */

/* With its 16 digits, and a name of 10 letters. */
static char *account_of(uint64_t number) {
    static char text[17];
    for (size_t i = 16; i-- > 0; number /= 16) text[i] = "0123456789abcdef"[number % 16];
    return text;
}

/* The last of a round is called, and so waits until all are on the disk. */
static void submit(tyd_ctx *ctx, uint64_t number, bool is_last) {
    Leaderboard__Score score = LEADERBOARD__SCORE__INIT;
    score.account = account_of(number);
    score.name = "Somebodies";
    score.score = scores[number] = (int64_t)tyd_random(ctx, SCORES);
    score.mode = LEADERBOARD__SCORE__MODE__LATEST;
    const Leaderboard__Entry *entry;
    REQUIRE_OK(is_last ? leaderboard_admin_submit_call_to(ctx, BOARD, &score, &entry)
                       : leaderboard_admin_submit_send_to(ctx, BOARD, &score));
}

static const Leaderboard__Entry *look_up(tyd_ctx *ctx, uint64_t number) {
    Leaderboard__RankQuery query = LEADERBOARD__RANK_QUERY__INIT;
    query.account = account_of(number);
    const Leaderboard__Entry *entry;
    REQUIRE_OK(leaderboard_rank_call_to(ctx, BOARD, &query, &entry));
    REQUIRE(entry->rank > 0);
    return entry;
}

static void check_a_rank(tyd_ctx *ctx) {
    uint64_t number = tyd_random(ctx, entries), rank = 1;
    for (uint64_t i = 0; i < entries; i++) rank += scores[i] > scores[number];
    REQUIRE(look_up(ctx, number)->rank == rank);
}

static tyd_status run_round(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    uint64_t *filled = state;
    for (int i = 1; i <= ROUND; i++) {
        if (msg->opcode == OP_FILL) submit(ctx, (*filled)++ % entries, i == ROUND);
        if (msg->opcode == OP_UPDATE) submit(ctx, tyd_random(ctx, entries), i == ROUND);
        if (msg->opcode == OP_RANK) look_up(ctx, tyd_random(ctx, entries));
    }
    if (msg->opcode == OP_CHECK) check_a_rank(ctx);
    return tyd_reply(ctx, msg, TYD_NO_BODY);
}

#define ROUND_HANDLER(code) \
    { .opcode = (code), .fn = run_round, .awaits = true }

static const tyd_actor_def director = {
    .name = "director",
    .route = TYD_SERVICE,
    .state_size = sizeof(uint64_t),
    .handlers = TYD_HANDLERS(ROUND_HANDLER(OP_FILL), ROUND_HANDLER(OP_UPDATE),
                             ROUND_HANDLER(OP_RANK), ROUND_HANDLER(OP_CHECK)),
};

static const tyd_module_def game =
    TYD_MODULE_DEF(.name = "game", .opcodes = TYD_OPCODES({OP_FIRST, OP_LAST}),
                   .actors = TYD_ACTORS(&director));

static void start(void) {
    static const tyd_limits patient = {.request_timeout = TYD_MINUTES(1)};
    tyd_runtime_def def = {
        .cores = 1, .log_level = TYD_LOG_WARNING, .limits = &patient, .data = bench_text("data")};
    tyd_error error;
    if (tyd_runtime_create(&def, &runtime, &error) != TYD_OK ||
        tyd_runtime_load(runtime, &(tyd_load_def){.path = "leaderboard"}, &error) != TYD_OK ||
        tyd_runtime_load(runtime, &(tyd_load_def){.module = &game}, &error) != TYD_OK ||
        tyd_runtime_start(runtime, &error) != TYD_OK)
        bench_fail("%s", error.message);
}

static void run(uint16_t opcode) {
    tyd_bytes reply;
    REQUIRE_OK(tyd_runtime_call(runtime, tyd_runtime_find(runtime, "director"), opcode, TYD_NO_BODY,
                                TYD_FOREVER, &reply));
    tyd_runtime_release(reply);
}

static double time_rounds(uint16_t opcode) {
    run(opcode);
    stopwatch watch = stopwatch_for(bench_number("ms"));
    while (stopwatch_wants_more(&watch)) {
        stopwatch_start(&watch);
        run(opcode);
        stopwatch_stop(&watch, ROUND);
    }
    run(OP_CHECK);
    return stopwatch_mean(&watch);
}

static double metric(const char *name) {
    int64_t value;
    REQUIRE_OK(tyd_metric_read(runtime, 0, name, &value));
    return (double)value;
}

static double measure_restart(const char *workload) {
    tyd_runtime_destroy(runtime);
    start();
    tyd_time began = stopwatch_now();
    run(OP_CHECK);
    tyd_duration taken = stopwatch_now() - began;
    REQUIRE(metric("module_leaderboard_entries") == (double)entries);
    if (strcmp(workload, "load") == 0) return (double)taken / TYD_MS(1);
    if (strcmp(workload, "bytes") == 0) return metric("module_leaderboard_bytes") / (double)entries;
    static tyd_bucket buckets[TYD_BUCKETS_MAX];
    size_t count;
    REQUIRE_OK(tyd_histogram_read(runtime, 0, "step_time", buckets, &count));
    return (double)buckets[count - 1].max / TYD_MS(1);
}

int main(int argc, char **argv) {
    const char *workload = bench_begin(argc, argv);
    entries = bench_number("entries");
    scores = bench_allocate(entries, sizeof *scores);
    fresh_folder(bench_text("data"));
    start();
    for (uint64_t filled = 0; filled < entries; filled += ROUND) run(OP_FILL);
    bench_report(strcmp(workload, "update") == 0 ? time_rounds(OP_UPDATE)
                 : strcmp(workload, "rank") == 0 ? time_rounds(OP_RANK)
                                                 : measure_restart(workload));
    tyd_runtime_destroy(runtime);
    return 0;
}

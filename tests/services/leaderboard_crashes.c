/* Heroes score on two boards while nodes die. Each also counts its points in its own save. */
#include "leaderboard_game.h"

enum { HEROES = 6 };
static const char *const heroes[HEROES] = {"a", "b", "c", "d", "e", "f"};
static const char *const boards[] = {"left", "right"};

/* Some take the boards in one order and some in the other, so they give way and run again. */
static tyd_status score_a_point(tyd_ctx *ctx, void *hero) {
    size_t first = tyd_random(ctx, 2);
    ((Leaderboard__Page *)tyd_saved(ctx))->total++;
    for (size_t i = 0; i < 2; i++) {
        const Leaderboard__Score *point = SCORE(hero, "", 1, ADD);
        const Leaderboard__Entry *entry;
        TYD_TRY(tyd_random(ctx, 3)
                    ? leaderboard_admin_submit_call_to(ctx, BOARD(boards[first ^ i]), point, &entry)
                    : leaderboard_admin_submit_send_to(ctx, BOARD(boards[first ^ i]), point));
    }
    return tyd_random(ctx, 5) ? TYD_OK : TYD_REFUSED;
}

static tyd_status end_a_season(tyd_ctx *ctx, void *unused) {
    ((Leaderboard__Page *)tyd_saved(ctx))->total++;
    return leaderboard_admin_end_season_send_to(ctx, BOARD("left"), MESSAGE(Ending, ending, 0));
}

static tyd_status start_a_round(tyd_ctx *ctx, void *unused) {
    for (size_t i = 0; i < (size_t)HEROES * 8; i++) {
        const char *hero = heroes[i % HEROES];
        TYD_TRY(play_send(ctx, hero, &(play){score_a_point, (void *)hero}));
    }
    return play_send(ctx, "referee", &(play){end_a_season});
}

static tyd_status read_total(tyd_ctx *ctx, void *total) {
    *(uint32_t *)total = ((const Leaderboard__Page *)tyd_saved(ctx))->total;
    return TYD_OK;
}

static uint32_t total_of(const char *hero) {
    uint32_t total = 0;
    OK(play_as(hero, read_total, &total));
    return total;
}

static int64_t points_on(const char *board, uint32_t seasons, const char *hero) {
    int64_t sum = 0;
    for (uint32_t season = 1; season <= seasons; season++) {
        OK(call_board(board, LEADERBOARD_RANK_OPCODE, ABOUT("", season, (char *)hero)));
        sum += board_entry()->score;
    }
    return sum;
}

static void play_seed(uint64_t seed) {
    size_t nodes = 1 + seed % 3;
    rig_open((rig_def){.seed = seed, .nodes = nodes, RANKED_MODULES, .log_level = TYD_LOG_ERROR});
    OK(set_rules("left", RULES(.seasons_kept = 24, .result_type = "hero", .result_key = "judge",
                               .result_opcode = OP_RESULT)));
    tyd_sim_set_network(rig.cluster, 0, TYD_MS(1));
    for (uint64_t round = 0; round < 3; round++) {
        for (size_t i = 0; i < nodes; i++)
            tyd_sim_set_store(rig.nodes[i], TYD_SIM_STORE_SOUND, TYD_MS(2));
        OK(run_on(0, start_a_round, NULL));
        pass(TYD_MS((seed * 7 + round * 13) % (20 * nodes - 10)));
        crash_and_return((seed + round) % nodes);
    }
    OK(run_on(0, start_a_round, NULL)); /* so that some count, however early the crashes came */
    pass(TYD_SEC(10));
    uint32_t ended = total_of("referee"), told = 0, sum = 0;
    for (size_t i = 0; i < HEROES; i++) {
        uint32_t total = total_of(heroes[i]);
        EXPECT(points_on("left", ended + 1, heroes[i]), total);
        EXPECT(points_on("right", 1, heroes[i]), total);
        sum += total;
    }
    const char *results = results_of("judge");
    for (const char *each = results; each && *each; each = strchr(each + 1, ','))
        EXPECT(each[each == results ? 0 : 2] - '0', ++told);
    EXPECT(told, ended);
    cr_assert(sum > 0);
    rig.expected_errors = rig_metric("handler_errors"); /* of calls to dead nodes */
    rig_close();
}

Test(leaderboard_crashes, each_point_and_each_result_counts_exactly_once) {
    const char *asked = getenv("TICKYARD_SEEDS");
    for (uint64_t seed = 0; seed < (asked ? strtoull(asked, NULL, 10) : 9); seed++) play_seed(seed);
}

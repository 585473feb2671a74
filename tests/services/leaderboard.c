#include "leaderboard_game.h"

#define REFUSED(call, name) EXPECT(call, LEADERBOARD__REFUSAL__##name)

static void open_boards(size_t nodes) {
    rig_open((rig_def){.nodes = nodes, RANKED_MODULES});
}

static void add_five(const char *board) {
    OK(submit(board, SCORE("eve", "Eve", 20, BEST)));
    OK(submit(board, SCORE("ann", "Ann", 30, BEST)));
    OK(submit(board, SCORE("dee", "Dee", -5, BEST)));
    OK(submit(board, SCORE("bob", "Bob", 20, BEST)));
    OK(submit(board, SCORE("cy", "Cy", 10, BEST)));
}

static const char *page_for(player *self, uint16_t opcode, const void *query) {
    OK(ask(self, opcode, query));
    return spelt_page(reply_as(self, &leaderboard__page__descriptor));
}

static uint32_t rank_for(player *self, const Leaderboard__RankQuery *query) {
    OK(ask(self, LEADERBOARD_RANK_OPCODE, query));
    return ((Leaderboard__Entry *)reply_as(self, &leaderboard__entry__descriptor))->rank;
}

Test(leaderboard, a_client_on_any_node_reads_the_top_ranks_and_neighbours) {
    open_boards(2);
    add_five("kills");
    for (size_t node = 0; node < 2; node++) {
        player *cy = join_on(node, "cy");
        EXPECT_TEXT(page_for(cy, LEADERBOARD_TOP_OPCODE, TOP("kills")),
                    "1 ann 30, 2 eve 20, 2 bob 20, 4 cy 10, 5 dee -5");
        EXPECT_TEXT(page_for(cy, LEADERBOARD_TOP_OPCODE, TOP("kills", .offset = 2, .count = 2)),
                    "2 bob 20, 4 cy 10");
        EXPECT_TEXT(page_for(cy, LEADERBOARD_TOP_OPCODE, TOP("kills", .offset = UINT32_MAX)), "");
        EXPECT(rank_for(cy, ABOUT("kills")), 4);
        EXPECT(rank_for(cy, ABOUT("kills", .account = "bob")), 2);
        EXPECT(rank_for(cy, ABOUT("kills", .account = "nobody")), 0);
        EXPECT_TEXT(page_for(cy, LEADERBOARD_NEIGHBOURS_OPCODE, ABOUT("kills")),
                    "2 eve 20, 2 bob 20, 4 cy 10, 5 dee -5");
        EXPECT_TEXT(page_for(cy, LEADERBOARD_NEIGHBOURS_OPCODE, ABOUT("kills", 0, "ann", 1)),
                    "1 ann 30, 2 eve 20");
        EXPECT_TEXT(page_for(cy, LEADERBOARD_NEIGHBOURS_OPCODE, ABOUT("kills", 0, "nobody")), "");
    }
    rig_close();
}

Test(leaderboard, a_client_makes_no_board_and_submits_no_score) {
    open_boards(0);
    add_five("kills");
    EXPECT_TEXT(top_of("only read", 0), "");
    player *ann = JOIN("ann");
    EXPECT(rank_for(ann, ABOUT("kills")), 1);
    uint64_t actors = rig_metric("actors"), saves = rig_metric("saves");
    REFUSED(ask(ann, LEADERBOARD_TOP_OPCODE, TOP("made up")), NO_SUCH_BOARD);
    REFUSED(ask(ann, LEADERBOARD_TOP_OPCODE, TOP("only read")), NO_SUCH_BOARD);
    REFUSED(ask(ann, LEADERBOARD_RANK_OPCODE, ABOUT("")), NO_SUCH_BOARD);
    REFUSED(ask(ann, LEADERBOARD_NEIGHBOURS_OPCODE, ABOUT("kills", 2)), NO_SUCH_SEASON);
    EXPECT(ask(ann, LEADERBOARD_ADMIN_SUBMIT_OPCODE, SCORE("ann", "", 99, BEST)),
           TYD_UNKNOWN_OPCODE);
    EXPECT(rig_metric("actors"), actors);
    EXPECT(rig_metric("saves"), saves);

    player *bob = JOIN("bob");
    for (int i = 0; i < 30; i++) EXPECT(rank_for(bob, ABOUT("kills")), 2);
    REFUSED(ask(bob, LEADERBOARD_RANK_OPCODE, ABOUT("kills")), READING_RANKS_TOO_FAST);
    rig_close();
}

Test(leaderboard, only_a_new_score_loses_its_place_among_equals) {
    open_boards(0);
    add_five("kills");
    OK(submit("kills", SCORE("eve", "Evelyn", 20, LATEST)));
    OK(submit("kills", SCORE("eve", "", 3, BEST)));
    EXPECT_TEXT(board_entry()->name, "Evelyn");
    EXPECT(board_entry()->score, 20);
    OK(submit("kills", SCORE("ann", "", -10, ADD)));
    EXPECT(board_entry()->rank, 1);
    EXPECT_TEXT(top_of("kills", 0), "1 eve 20, 1 bob 20, 1 ann 20, 4 cy 10, 5 dee -5");
    rig_close();
}

Test(leaderboard, entries_names_and_sums_have_bounds) {
    rig_open((rig_def){.modules = {{"leaderboard", .settings = SETTINGS({"entries_max", "2"})}}});
    char text[129] = "", *end = text + 128;
    memset(text, 'x', 128);
    REFUSED(submit(end - 56, SCORE("ann", "", 1, BEST)), BAD_BOARD_NAME);
    REFUSED(submit("\xff", SCORE("ann", "", 1, BEST)), BAD_BOARD_NAME);
    REFUSED(submit("b", SCORE("", "", 1, BEST)), BAD_BOARD_ENTRY);
    REFUSED(submit("b", SCORE(end - 56, "", 1, BEST)), BAD_BOARD_ENTRY);
    REFUSED(submit("b", SCORE("ann", text, 1, BEST)), BAD_BOARD_ENTRY);
    EXPECT(count_keys("leaderboard/"), 0);
    OK(submit(end - 55, SCORE(end - 55, end - 127, 1, BEST)));

    OK(submit("b", SCORE("low", "", INT64_MIN, ADD)));
    OK(submit("b", SCORE("high", "", INT64_MAX, ADD)));
    REFUSED(submit("b", SCORE("low", "", -1, ADD)), SCORE_OVERFLOW);
    REFUSED(submit("b", SCORE("high", "", 1, ADD)), SCORE_OVERFLOW);
    REFUSED(submit("b", SCORE("third", "", 1, ADD)), BOARD_FULL);
    OK(submit("b", SCORE("high", "", -1, ADD)));
    EXPECT_TEXT(top_of("b", 0), "1 high 9223372036854775806, 2 low -9223372036854775808");
    rig_close();
}

Test(leaderboard, bad_rules_are_refused_and_change_nothing) {
    rig_open((rig_def){RANKED_MODULES, .log_level = TYD_LOG_ERROR});
    const Leaderboard__Rules__Repeat weekly = LEADERBOARD__RULES__REPEAT__WEEKLY;
    add_five("kills");
    const Leaderboard__Rules *bad[] = {
        RULES(.lower_is_better = true),
        RULES(.seasons_kept = 25),
        RULES(.hour = 4),
        RULES(.ends = 9),
        RULES(.ends = weekly, .day = 8),
        RULES(.ends = weekly, .time_zone = "Nowhere/Town"),
        RULES(.ends = weekly, .result_opcode = OP_RESULT),
        RULES(.ends = weekly, .result_type = "nothing", .result_opcode = OP_RESULT),
        RULES(.ends = weekly, .result_type = "runner", .result_opcode = OP_RESULT),
        RULES(.ends = weekly, .result_type = "hero", .result_opcode = OP_RESULT + 1),
        RULES(.ends = weekly, .result_type = "hero", .result_opcode = OP_RESULT + 65536),
        NULL};
    for (size_t i = 0; bad[i]; i++) REFUSED(set_rules("kills", bad[i]), BAD_BOARD_RULES);
    top_of("kills", 0);
    EXPECT(board_page()->ends_at, 0);
    EXPECT(board_page()->entries[0]->score, 30);
    rig_close();
}

Test(leaderboard, the_calendar_ends_a_season_and_the_game_hears_once) {
    const int64_t first_end = (TYD_SIM_FIRST_WALL_TIME + TYD_MINUTES(1)) / TYD_SEC(1);
    const Leaderboard__Rules *rules =
        RULES(.lower_is_better = true, .ends = LEADERBOARD__RULES__REPEAT__DAILY, .minute = 1,
              .result_type = "hero", .result_opcode = OP_RESULT);
    open_boards(1);
    OK(set_rules("laps", rules));
    add_five("laps");
    OK(set_rules("laps", rules));
    EXPECT_TEXT(top_of("laps", 0), "1 dee -5, 2 cy 10, 3 eve 20, 3 bob 20, 5 ann 30");
    EXPECT(board_page()->ends_at, first_end);
    crash_and_return(0);
    EXPECT_TEXT(results_of("laps"), "");
    pass(TYD_MINUTES(1));
    EXPECT_TEXT(results_of("laps"), "1 dee -5");
    crash_and_return(0);
    EXPECT_TEXT(top_of("laps", 0), "");
    EXPECT(board_page()->season, 2);
    EXPECT(board_page()->ends_at, first_end + 86400);

    OK(set_rules("laps", RULES(.seasons_kept = 1)));
    EXPECT_TEXT(top_of("laps", 1), "1 dee -5, 2 cy 10, 3 eve 20, 3 bob 20, 5 ann 30");
    EXPECT(board_page()->ends_at, first_end);
    EXPECT_TEXT(results_of("laps"), "1 dee -5");
    rig_close();
}

static tyd_status send_thousands(tyd_ctx *ctx, void *board) {
    for (int i = 0; i < 2500; i++) {
        char account[16];
        sprintf(account, "%d", i);
        TYD_TRY(leaderboard_admin_submit_send_to(ctx, BOARD(board), SCORE(account, "", i, ADD)));
    }
    return TYD_OK;
}

Test(leaderboard, an_old_season_is_deleted_in_slices_through_a_crash) {
    open_boards(1);
    OK(submit("a/1", SCORE("neighbour", "", 1, BEST)));
    OK(run_on(0, send_thousands, "a"));
    for (uint32_t season = 1; season <= 3; season++) OK(end_season("a", season));
    REFUSED(end_season("a", 3), NO_SUCH_SEASON);
    OK(submit("a", SCORE("ann", "", 1, BEST)));
    top_of("a", 1);
    EXPECT(board_page()->total, 2500);
    size_t pages = count_keys("leaderboard/1:a/1/");
    OK(end_season("a", 0));
    REFUSED(call_board("a", LEADERBOARD_TOP_OPCODE, TOP(.season = 1)), NO_SUCH_SEASON);
    pass(TYD_MS(25));
    size_t left = count_keys("leaderboard/1:a/1/");
    cr_assert(left > 0 && left < pages);
    crash_and_return(0);
    EXPECT(count_keys("leaderboard/1:a/"), 1);
    EXPECT_TEXT(top_of("a", 4), "1 ann 1");
    EXPECT(board_page()->oldest_season, 2);
    EXPECT_TEXT(top_of("a/1", 0), "1 neighbour 1");
    rig_close();
}

Test(leaderboard, what_is_sent_during_a_slow_load_counts_and_memory_comes_back) {
    open_boards(0);
    OK(run_on(0, send_thousands, "a"));
    pass(TYD_SEC(2));
    EXPECT(rig_metric("module_leaderboard_entries"), 2500);
    pass(TYD_HOURS(3));
    EXPECT(rig_metric("module_leaderboard_bytes"), 0);

    tyd_sim_set_store(rig.nodes[0], TYD_SIM_STORE_SOUND, TYD_MS(300));
    OK(run_on(0, send_thousands, "a"));
    OK(call_board("a", LEADERBOARD_TOP_OPCODE, TOP(.offset = 2, .count = 1000)));
    EXPECT(board_page()->n_entries, 100);
    EXPECT(board_page()->entries[0]->score, 2 * 2497);
    EXPECT(rig_metric("module_leaderboard_scores"), 5000);

    OK(set_rules("a", RULES(.seasons_kept = 1)));
    for (int i = 0; i < 2; i++) OK(end_season("a", 0));
    pass(TYD_SEC(10));
    EXPECT(rig_metric("module_leaderboard_entries"), 0);
    rig_close();
}

static tyd_status send_a_point(tyd_ctx *ctx, void *board) {
    return leaderboard_admin_submit_send_to(ctx, BOARD(board), SCORE("ann", "", 1, ADD));
}

Test(leaderboard, a_score_that_a_failing_store_refuses_is_never_shown_and_one_that_is_sent_waits) {
    rig_open((rig_def){RANKED_MODULES, .log_level = TYD_LOG_ERROR});
    OK(submit("b", SCORE("ann", "", 1, ADD)));
    tyd_sim_set_store(rig.nodes[0], TYD_SIM_STORE_FULL, 0);
    EXPECT(submit("other", SCORE("ann", "", 1, ADD)), TYD_TIMEOUT);
    EXPECT(submit("b", SCORE("ann", "", 10, ADD)), TYD_STORE_FAILED);
    OK(run_on(0, send_a_point, "b"));
    pass(TYD_SEC(1));
    tyd_sim_set_store(rig.nodes[0], TYD_SIM_STORE_SOUND, 0);
    pass(TYD_SEC(2));
    EXPECT_TEXT(top_of("b", 0), "1 ann 2");
    EXPECT(rig_metric("module_leaderboard_undone"), 1);
    rig_close();
}

/* The call makes all those sends a part of this transaction. */
static tyd_status send_too_much_and_call(tyd_ctx *ctx, void *board) {
    const Leaderboard__Entry *entry;
    for (int i = 0; i < 4; i++) TYD_TRY(send_thousands(ctx, board));
    return leaderboard_admin_submit_call_to(ctx, BOARD(board), SCORE("1", "", 1, ADD), &entry);
}

Test(leaderboard, the_largest_failed_transaction_leaves_no_trace) {
    rig_open((rig_def){RANKED_MODULES, .log_level = TYD_LOG_ERROR});
    OK(submit("a", SCORE("ann", "", 1, ADD)));
    EXPECT(play_as("ann", send_too_much_and_call, "a"), TYD_LIMIT);
    EXPECT_TEXT(top_of("a", 0), "1 ann 1");
    cr_assert(rig_metric("module_leaderboard_undone") > 3000);
    rig.expected_errors = 1;
    rig_close();
}

static tyd_status delete_a_page(tyd_ctx *ctx, void *unused) {
    return tyd_store_delete(ctx, tyd_text("leaderboard/1:a/1/000000000190"));
}

Test(leaderboard, a_board_that_has_lost_a_page_gives_no_answers) {
    open_boards(1);
    OK(run_on(0, send_thousands, "a"));
    top_of("a", 0);
    OK(run_on(0, delete_a_page, NULL));
    crash_and_return(0);
    EXPECT(call_board("a", LEADERBOARD_TOP_OPCODE, TOP(.count = 1)), TYD_INVALID);
    rig.expected_errors = rig_metric("handler_errors");
    rig_close();
}

Test(leaderboard, a_reload_keeps_the_entries_in_memory) {
    open_boards(0);
    add_five("kills");
    tyd_error error;
    cr_assert(tyd_runtime_reload(tyd_sim_runtime(rig.nodes[0]),
                                 &(tyd_reload_def){.name = "leaderboard"}, 1, NULL,
                                 &error) == TYD_OK,
              "%s", error.message);
    tyd_sim_set_store(rig.nodes[0], TYD_SIM_STORE_DOWN, 0);
    EXPECT_TEXT(top_of("kills", 0), "1 ann 30, 2 eve 20, 2 bob 20, 4 cy 10, 5 dee -5");
    tyd_sim_set_store(rig.nodes[0], TYD_SIM_STORE_SOUND, 0);
    OK(submit("kills", SCORE("dee", "", 50, ADD)));
    EXPECT(board_entry()->rank, 1);
    pass(TYD_SEC(2));
    rig_close();
}

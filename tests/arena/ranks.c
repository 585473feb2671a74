/* The leaderboard of kills. */
#include "errands.h"

ARENA_TEST(ranks, each_kill_counts_for_its_killer_under_the_name_that_it_has_now) {
    guest *ann = join_as_guest(), *bob = join("bob");
    slay(ann, "rat");
    slay(ann, "mouse");
    EXPECT(standing_of(ann).score, 2);
    EXPECT(standing_of(bob).score, 0);
    OK(ask(ann, to_upgrade("Ann")));
    standing now = standing_of(ann);
    EXPECT(now.score, 2);
    cr_assert_str_eq(now.name, "Ann");
}

/* The crash comes before the player's commit, between that and the board's, or after both. */
Test(ranks, the_board_and_the_sheet_agree_after_a_crash_at_any_step_of_a_kill) {
    size_t kept = 0, tries = 0;
    for (int64_t ms = 0; ms < 40; ms += 8, tries++) {
        const char *data = make_store();
        open_arena_in(data);
        guest *ann = join("ann");
        walk(ann, -19, 0);
        tyd_sim_set_store(sim, TYD_SIM_STORE_SOUND, TYD_MS(10));
        tell(ann, to_cast(JAB, seen(ann, "rat")->id));
        pass_ms(ms);
        crash_arena();

        open_arena_in(data);
        ann = join("ann");
        EXPECT(standing_of(ann).score, ann->kills);
        kept += ann->kills;
        close_arena();
        remove_store(data);
    }
    cr_assert(kept > 0 && kept < tries);
}

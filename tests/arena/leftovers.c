/* What a failure must not leave behind. */
#include "arena.h"

ARENA_TEST(leftovers, a_player_whom_nobody_claims_does_not_stay_but_a_quiet_one_does) {
    guest *bob = join("bob");
    load_player("ann");
    EXPECT(metric("persistent_actors"), 2);
    pass_ms(60000);
    EXPECT(metric("persistent_actors"), 1);
    OK(say(bob, "still here"));
}

/* A login that waits for the name's last player may be thrown out by one that then gets it. */
ARENA_TEST(leftovers, a_login_that_is_overtaken_by_a_namesake_is_no_error) {
    for (int round = 0; round < 12; round++) {
        for (int rival = 0; rival < 3; rival++) {
            tell(connect_guest(), OP_LOG_IN, tyd_bytes_of("\0\3ann\0\1", 7));
            pass_ms(round);
        }
        pass_ms(6000);
        EXPECT(metric("clients"), 1);
    }
}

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

/* What a failure must not leave behind. */
#include "arena.h"

ARENA_TEST(leftovers, a_player_whose_login_gave_up_before_it_was_loaded_does_not_stay) {
    tyd_sim_set_store(sim, TYD_SIM_STORE_SOUND, TYD_SEC(6));
    guest *ann = connect_guest();
    tell(ann, OP_LOG_IN, tyd_bytes_of("\0\3ann\0\1", 7));
    pass_ms(7000);
    EXPECT(ann->status, TYD_TIMEOUT);
    expected_errors = 1;
    tyd_sim_set_store(sim, TYD_SIM_STORE_SOUND, 0);
    pass_ms(12000);
    guest *bob = join("bob");
    pass_ms(60000);
    EXPECT(metric("persistent_actors"), 1);
    OK(say(bob, "still here"));
}

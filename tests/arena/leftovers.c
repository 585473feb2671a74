/* What a failure must not leave behind. */
#include <tickyard/metrics.h>

#include "arena.h"

ARENA_TEST(leftovers, a_player_whom_nobody_claims_does_not_stay_but_a_quiet_one_does) {
    guest *bob = join("bob");
    load_player("ann");
    EXPECT(metric("persistent_actors"), 2);
    pass_ms(60000);
    EXPECT(metric("persistent_actors"), 1);
    OK(ask(bob, to_say("still here")));
}

/* A login that waits for the name's last player may be thrown out by one that then gets it. */
ARENA_TEST(leftovers, a_login_that_is_overtaken_by_a_namesake_is_no_error) {
    for (int round = 0; round < 12; round++) {
        for (int rival = 0; rival < 3; rival++) {
            tell(connect_guest(), to_log_in("ann", 1));
            pass_ms(round);
        }
        pass_ms(6000);
        EXPECT(metric("clients"), 1);
    }
}

/* A client that is served while this core is stalled. */
static guest *connect_elsewhere(uint32_t core) {
    for (;;) {
        int64_t before, after;
        OK(tyd_metric_read(tyd_sim_runtime(sim), core, "clients", &before));
        guest *self = connect_guest();
        pass_ms(1);
        OK(tyd_metric_read(tyd_sim_runtime(sim), core, "clients", &after));
        if (after == before) return self;
    }
}

/* Its visitor, its player and its body. */
enum { ACTORS_OF_A_GUEST = 3 };

static void expect_one_guest_more(uint64_t actors, guest *first, guest *second) {
    EXPECT(metric("actors"), actors + (first->parting && second->parting ? 0 : ACTORS_OF_A_GUEST));
    tyd_sim_disconnect(first->client);
    tyd_sim_disconnect(second->client);
    pass_ms(30000);
    EXPECT(metric("actors"), actors);
}

/* A player has the same id when it starts again, so its old body can't tell by that. The names put
 * one on each core. */
ARENA_TEST(leftovers, a_player_who_logs_in_again_during_a_passage_has_one_body) {
    guest *bob = join("bob");
    go_through(bob, TO_TOWER);
    uint64_t actors = metric("actors");
    uint32_t core = tyd_actor_core((tyd_actor){bob->body});
    for (char name[] = "a"; name[0] < 'j'; name[0]++) {
        guest *first = connect_elsewhere(core), *second = connect_elsewhere(core);
        OK(ask(first, to_log_in(name, 1)));
        walk(first, 0, 10);
        OK(tyd_sim_stall(sim, core, TYD_MS(500)));
        tell(first, to_travel(TO_TOWER));
        pass_ms(100);
        tell(second, to_log_in(name, 1));
        pass_ms(1000);
        expect_one_guest_more(actors, first, second);
    }
}

ARENA_TEST(leftovers, a_body_that_is_made_after_its_login_has_timed_out_does_not_stay) {
    guest *bob = join("bob");
    uint64_t actors = metric("actors");
    uint32_t core = tyd_actor_core((tyd_actor){bob->body});
    for (char name[] = "a"; name[0] < 'j'; name[0]++) {
        guest *first = connect_elsewhere(core), *second = connect_elsewhere(core);
        OK(tyd_sim_stall(sim, core, TYD_SEC(7)));
        tell(first, to_log_in(name, 1));
        pass_ms(6000);
        tell(second, to_log_in(name, 1));
        pass_ms(3000);
        expect_one_guest_more(actors, first, second);
    }
    expected_errors = metric("handler_errors");
    cr_assert(metric("request_timeouts") > 0, "no login has timed out");
}

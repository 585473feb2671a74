/* What a failure must not leave behind. */
#include <tickyard/metrics.h>

#include "arena.h"

/* By then the services have let go of what a login loads. */
enum { SETTLING_MS = 200000 };

ARENA_TEST(leftovers, a_player_whom_nobody_claims_does_not_stay_but_a_quiet_one_does) {
    guest *bob = join("bob");
    pass_ms(SETTLING_MS);
    uint64_t before = metric("persistent_actors");
    load_player("ann");
    EXPECT(metric("persistent_actors"), before + 1);
    pass_ms(60000);
    EXPECT(metric("persistent_actors"), before);
    OK(ask(bob, to_move(1, 1)));
}

/* A login that waits for the name's last player may be thrown out by one that then gets it. */
ARENA_TEST(leftovers, a_login_that_is_overtaken_by_a_namesake_is_no_error) {
    for (int round = 0; round < 12; round++) {
        for (int rival = 0; rival < 3; rival++) {
            OK(guest_knock(connect_guest(), "ann", 1));
            pass_ms(round);
        }
        pass_ms(15000); /* which keeps within the pace of an account's logins */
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

static uint64_t settled_actors(void) {
    pass_ms(SETTLING_MS);
    return metric("actors");
}

static void expect_one_body_more(uint64_t before, guest *first, guest *second) {
    EXPECT(units_running, before + !(first->parting && second->parting));
    tyd_sim_disconnect(first->client);
    tyd_sim_disconnect(second->client);
    pass_ms(30000);
    EXPECT(units_running, before);
}

/* A player has the same id when it starts again, so its old body can't tell by that. Of so many,
 * some are on each core. */
ARENA_TEST(leftovers, a_player_who_logs_in_again_during_a_passage_has_one_body) {
    guest *bob = join("bob");
    go_through(bob, TO_TOWER);
    uint64_t actors = settled_actors(), before = units_running;
    uint32_t core = tyd_actor_core((tyd_actor){bob->body});
    for (char name[] = "a"; name[0] < 'j'; name[0]++) {
        guest *first = connect_elsewhere(core), *second = connect_elsewhere(core);
        OK(ask(log_in(first, name), to_enter(1)));
        walk(first, 0, 10);
        OK(tyd_sim_stall(sim, core, TYD_MS(500)));
        tell(first, to_travel(TO_TOWER));
        pass_ms(100);
        OK(guest_knock(second, name, 1));
        pass_ms(1000);
        expect_one_body_more(before, first, second);
    }
    EXPECT(settled_actors(), actors);
}

ARENA_TEST(leftovers, a_body_that_is_made_after_its_login_has_timed_out_does_not_stay) {
    guest *bob = join("bob");
    uint64_t actors = settled_actors(), before = units_running;
    uint32_t core = tyd_actor_core((tyd_actor){bob->body});
    size_t late_bodies = 0;
    for (char name[] = "a"; name[0] < 'z' && late_bodies < 4; name[0]++) {
        guest *first = connect_elsewhere(core), *second = connect_elsewhere(core);
        log_in(first, name);
        OK(tyd_sim_stall(sim, core, TYD_SEC(7)));
        tell(first, to_enter(1));
        pass_ms(6000);
        late_bodies += first->realm && !first->body; /* its entry did not need that core */
        OK(guest_knock(second, name, 1));
        pass_ms(3000);
        expect_one_body_more(before, first, second);
    }
    EXPECT(settled_actors(), actors);
    expected_errors = metric("handler_errors");
    expected_losses = metric("undelivered_full"); /* calls whose time ran out in a mailbox */
    cr_assert(late_bodies > 1, "too few bodies were late");
}

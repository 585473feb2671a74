/* Frames over TCP. The input is all that a client sends. */
#include "net/transport/upgrade.h"
#include "replies.h"

static void run(tyd_bytes input) {
    if (input.size > 0 && upgrade_may_begin(input)) return;
    uint64_t seed = seed_of(input);
    tyd_sim *sim = yard_start(yard_create(seed, 2, NULL, NULL));
    conversation talk = yard_talk(sim, seed, TYD_NO_BODY, input);
    CHECK(talk.is_closed == frames_end_connection(input));
    check_replies(input, talk.heard, talk.is_closed);

    /* Whatever was left unfinished, nothing outlasts the timeouts. */
    tyd_sim_advance(sim, TYD_MINUTES(2));
    CHECK(yard_metric(sim, "clients") == 0 && yard_metric(sim, "actors") == 1);
    tyd_sim_destroy(sim);
}

static void sow(void) {
    sow_frames(add_seed);
}

const fuzz_target frames_target = {"frames", 2048, .sow = sow, .run = run};

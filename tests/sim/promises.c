/* Runs the chaos module from many seeds, with stalling cores and rings, reloads, and clients that
 * come and go. */
#include <criterion/criterion.h>
#include <stdlib.h>
#include <tickyard/sim.h>

#include "support/chaos.h"

enum { CLIENTS = 6, ROUND_MAX = 100000, SEEDS = 150 };

/* Requests to one actor are numbered in order, so their replies must be. */
typedef struct {
    tyd_sim_client *client;
    uint32_t sent[2];
    uint32_t answered[2];
} player;

static void read_replies(const struct chaos *chaos, player *self) {
    for (tyd_frame reply; tyd_sim_receive(self->client, &reply) == TYD_OK;) {
        uint32_t expected = ++self->answered[reply.opcode - CHAOS_OWN_ECHO];
        PROMISE(chaos, reply.status == TYD_OK && reply.request == expected);
        PROMISE(chaos, *(const uintptr_t *)reply.body.data == (uintptr_t)self->client);
    }
}

static void play(tyd_sim *sim, const struct chaos *chaos, player *self, unsigned *random) {
    if (!self->client || rand_r(random) % 40 == 0) {
        tyd_sim_disconnect(self->client);
        *self = (player){0};
        PROMISE(chaos, tyd_sim_connect(sim, &self->client) == TYD_OK);
    }
    uintptr_t body[8] = {(uintptr_t)self->client};
    for (int burst = rand_r(random) % 12; burst > 0; burst--) {
        int route = rand_r(random) % 2;
        tyd_frame frame = {CHAOS_OWN_ECHO + route,
                           0,
                           ++self->sent[route],
                           {body, sizeof *body * (1 + rand_r(random) % 8)}};
        PROMISE(chaos, tyd_sim_send(self->client, frame) == TYD_OK);
    }
    read_replies(chaos, self);
}

typedef struct {
    uint64_t trace;
    uint64_t crossing_hits;
    uint64_t notices;
    uint64_t stack_hits;
    uint64_t deadlocks;
    uint64_t restarts;
    uint64_t migrations;
} summary;

static summary run(uint64_t seed) {
    struct chaos chaos = {.seed = seed, .is_wild = seed / 24 % 3 > 0, .actions_left = 3000};
    tyd_sim_def def = {seed, 1 + seed % 8, TYD_LOG_ERROR, &chaos_limits,
                       .stalls = seed % 3 ? TYD_MS(3) : 0};
    tyd_sim *sim;
    PROMISE(&chaos, tyd_sim_create(&def, &sim, NULL) == TYD_OK);
    tyd_runtime *runtime = tyd_sim_runtime(sim);
    chaos_load(runtime, &chaos);
    PROMISE(&chaos, tyd_runtime_start(runtime, NULL) == TYD_OK);

    player players[CLIENTS] = {0};
    unsigned random = seed;
    uint32_t post[2] = {0, 0};
    for (int round = 0; !chaos_is_over(runtime, &chaos); round++) {
        PROMISE(&chaos, round < ROUND_MAX);
        play(sim, &chaos, &players[round % CLIENTS], &random);
        tyd_actor anchor = tyd_runtime_find(runtime, "anchor 1");
        post[1] += tyd_post(runtime, anchor, CHAOS_POST, TYD_BODY(post)) == TYD_OK;
        if (seed % 5 < 2 && rand_r(&random) % 8 == 0) chaos_reload(runtime, &chaos);
        tyd_sim_advance(sim, TYD_US(300));
    }
    tyd_sim_advance(sim, TYD_SEC(5));
    for (player *each = players; each < players + CLIENTS && each->client; each++) {
        read_replies(&chaos, each);
        PROMISE(&chaos, each->answered[0] == each->sent[0] && each->answered[1] == each->sent[1]);
    }
    PROMISE(&chaos, tyd_runtime_stop(runtime, NULL) == TYD_OK && chaos.posts == post[1]);
    chaos_check(runtime, &chaos);

    summary result = {tyd_sim_trace(sim) ^ chaos.handled,
                      chaos_metric(runtime, "limit_crossing"),
                      chaos.anchor_noticed,
                      chaos_metric(runtime, "limit_awaits"),
                      chaos_metric(runtime, "deadlocks"),
                      chaos_metric(runtime, "actors_restarted"),
                      chaos.migrations};
    tyd_sim_destroy(sim);
    return result;
}

/* TICKYARD_SEEDS asks for more. */
Test(promises, hold_from_every_seed) {
    const char *wanted = getenv("TICKYARD_SEEDS");
    summary total = {0};
    for (uint64_t seed = 0; seed < (wanted ? strtoull(wanted, NULL, 10) : SEEDS); seed++) {
        summary result = run(seed);
        total.crossing_hits += result.crossing_hits;
        total.notices += result.notices;
        total.stack_hits += result.stack_hits;
        total.deadlocks += result.deadlocks;
        total.restarts += result.restarts;
        total.migrations += result.migrations;
    }
    cr_assert(total.crossing_hits && total.notices && total.stack_hits && total.deadlocks &&
                  total.restarts && total.migrations,
              "a hard case was never reached");
}

Test(promises, one_seed_always_gives_one_trace) {
    for (uint64_t seed = 19; seed <= 30; seed++) {
        uint64_t trace = run(seed).trace;
        cr_assert_eq(run(seed).trace, trace);
        cr_assert_neq(run(seed + 24).trace, trace);
    }
}

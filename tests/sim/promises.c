/* Runs the chaos module from many seeds, with stalling cores and rings, reloads, and clients that
 * come and go. Some also run the ledger on a store that fails, and then restart and crash. */
#include <criterion/criterion.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "support/ledger.h"
#include "support/seed_log.h"

enum { CLIENTS = 6, ROUND_MAX = 100000, BUSINESS_ROUNDS = 400, SEEDS = 150 };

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
    struct ledger ledger;
} summary;

TestSuite(promises, .init = keep_log, .fini = restore_log);

static void do_business(tyd_sim *sim, tyd_sim_client *client, unsigned *random) {
    if (rand_r(random) % 16 == 0) ledger_upset_store(sim);
    tyd_sim_send(client, (tyd_frame){.opcode = LEDGER_WORK});
}

static tyd_sim *restart(const tyd_sim_def *def, struct ledger *ledger) {
    tyd_sim *sim;
    PROMISE(ledger->chaos, tyd_sim_create(def, &sim, NULL) == TYD_OK);
    ledger_load(tyd_sim_runtime(sim), ledger);
    PROMISE(ledger->chaos, tyd_runtime_start(tyd_sim_runtime(sim), NULL) == TYD_OK);
    ledger_audit(sim);
    return sim;
}

static void restart_and_crash(const tyd_sim_def *def, struct ledger *ledger, unsigned *random) {
    tyd_sim *sim = restart(def, ledger);
    tyd_sim_client *clients[CLIENTS];
    for (size_t i = 0; i < CLIENTS; i++)
        PROMISE(ledger->chaos, tyd_sim_connect(sim, &clients[i]) == TYD_OK);
    for (int round = rand_r(random) % 60; round >= 0; round--) {
        do_business(sim, clients[round % CLIENTS], random);
        if (round % 20 == 10) ledger_reload(tyd_sim_runtime(sim));
        tyd_sim_advance(sim, TYD_US(300));
    }
    ledger_crash(sim);
    tyd_sim_destroy(restart(def, ledger));
}

static void remove_store(const char *folder) {
    static const char *const files[] = {"store.db", "store.lock", ""};
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        char path[64];
        snprintf(path, sizeof path, "%s/%s", folder, files[i]);
        if (remove(path) != 0) abort();
    }
}

static summary run(uint64_t seed) {
    begin_log(seed);
    struct chaos chaos = {.seed = seed, .is_wild = seed / 24 % 3 > 0, .actions_left = 3000};
    tyd_sim_def def = {seed, 1 + seed % 8, TYD_LOG_ERROR, &chaos_limits,
                       .stalls = seed % 3 ? TYD_MS(3) : 0};
    /* Only a wild run allows for messages that are not its own. A disk would be most of the time.
     */
    bool has_store = chaos.has_store = chaos.is_wild && seed % 7 < 4;
    char folder[] = "/dev/shm/tickyard-sim-XXXXXX";
    if (has_store) PROMISE(&chaos, (def.data = mkdtemp(folder)));
    struct ledger ledger = {&chaos, .random = seed};
    tyd_sim *sim;
    PROMISE(&chaos, tyd_sim_create(&def, &sim, NULL) == TYD_OK);
    tyd_runtime *runtime = tyd_sim_runtime(sim);
    chaos_load(runtime, &chaos);
    if (has_store) ledger_load(runtime, &ledger);
    PROMISE(&chaos, tyd_runtime_start(runtime, NULL) == TYD_OK);

    player players[CLIENTS] = {0};
    unsigned random = seed;
    uint32_t post[2] = {0, 0};
    for (int round = 0; !chaos_is_over(runtime, &chaos); round++) {
        PROMISE(&chaos, round < ROUND_MAX);
        play(sim, &chaos, &players[round % CLIENTS], &random);
        if (has_store && chaos.actions_left > 0 && round < BUSINESS_ROUNDS) {
            do_business(sim, players[round % CLIENTS].client, &random);
        } else if (has_store) {
            ledger_mend_store(sim);
        }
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
                      .migrations = chaos.migrations};
    tyd_sim_destroy(sim);
    if (has_store) {
        restart_and_crash(&def, &ledger, &random);
        remove_store(folder);
    }
    result.ledger = ledger;
    result.trace ^= ledger.trades;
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
        total.ledger.trades += result.ledger.trades;
        total.ledger.saves += result.ledger.saves;
        total.ledger.conflicts += result.ledger.conflicts;
        total.ledger.failures += result.ledger.failures;
        total.ledger.broken_statements += result.ledger.broken_statements;
    }
    const struct ledger *store = &total.ledger;
    printf("%lu trades, %lu saves, %lu conflicts, %lu failures, %lu broken statements\n",
           store->trades, store->saves, store->conflicts, store->failures,
           store->broken_statements);
    cr_assert(store->trades && store->saves && store->conflicts && store->failures &&
                  store->broken_statements,
              "a hard case of the store was never reached");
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

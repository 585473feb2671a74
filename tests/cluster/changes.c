/* Loads and reloads on the nodes of a running cluster, one node after another. */
#include "sim/changes.h"

#include <stdlib.h>

#include "support/churn.h"
#include "support/seed_log.h"
#include "tally.pb-c.h"
#include "troupe.h"

enum { OP_TELL = 7000, OP_COUNT };

static int mayors;

static tyd_status elect(tyd_ctx *ctx, void *state) {
    EXPECT(++mayors, 1);
    return TYD_OK;
}

static void depose(tyd_ctx *ctx, void *state) {
    mayors--;
}

static tyd_status tell_node(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    return tyd_reply(ctx, msg, NUMBER(tyd_node_number(ctx)));
}

static tyd_status count(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    return tyd_reply(ctx, msg, NUMBER((int64_t)++((Tally *)tyd_saved(ctx))->received));
}

#define TELLS .route = TYD_SERVICE, .handlers = TYD_HANDLERS({OP_TELL, .fn = tell_node})

static const tyd_module_def bare = GUILD();
static const tyd_module_def full =
    GUILD(.actors = TYD_ACTORS(
              &(const tyd_actor_def){"mayor", TELLS, .on_start = elect, .on_stop = depose},
              &(const tyd_actor_def){"warden", TELLS, .is_on_each_node = true},
              &(const tyd_actor_def){"chest", .is_persistent = true, .saved = &tally__descriptor,
                                     .stored_as = "chest",
                                     .handlers = TYD_HANDLERS({OP_COUNT, .fn = count})}));
static const tyd_module_def gated = GUILD(.login_gate = true);

static void open_three(void) {
    troupe_open();
    troupe_start(3);
}

static void change_on(size_t index, const tyd_module_def *module) {
    on_node(index);
    CHANGE(module);
}

static int64_t node_of(size_t from, const char *service) {
    on_node(from);
    return answer_of(tyd_runtime_find(stage.runtime, service), OP_TELL, 0);
}

TestSuite(changes, .init = open_three, .fini = troupe_close, .timeout = 120);

Test(changes, a_service_runs_on_one_of_the_nodes_that_have_it_as_they_gain_and_lose_it) {
    for (int round = 0; round < 2; round++) {
        for (size_t i = 0; i < 3; i++) {
            change_on(i, &full);
            EXPECT(node_of(i, "mayor"), number_of(0));
        }
        for (size_t i = 0; i < 3; i++) EXPECT(node_of(i, "warden"), number_of(i));
        change_on(1, &bare);
        change_on(0, &bare);
        FLEET_AWAIT(node_of(2, "mayor") == number_of(2));
        EXPECT(node_of(0, "mayor"), -TYD_NOT_FOUND);
        change_on(2, &bare);
        fleet_advance(TYD_SEC(1));
        EXPECT(mayors, 0);
    }
}

Test(changes, a_service_that_is_back_at_once_starts_again_and_outlives_its_node) {
    change_on(0, &full);
    EXPECT(node_of(0, "mayor"), number_of(0));
    change_on(0, &bare);
    change_on(0, &full);
    FLEET_AWAIT(node_of(0, "mayor") == number_of(0));
    change_on(1, &full);
    OK(fleet_stop(0));
    EXPECT(node_of(1, "mayor"), number_of(1));
}

Test(changes, a_service_is_not_added_while_the_database_is_away) {
    tyd_sim_set_store(fleet.nodes[0], TYD_SIM_STORE_DOWN, 0);
    cr_assert(try_change(&full) != TYD_OK);
    EXPECT(tyd_runtime_find(stage.runtime, "warden").bits + (uint64_t)mayors, 0);
}

Test(changes, a_persistent_type_serves_all_keys_once_every_node_has_it) {
    for (size_t i = 0; i < 3; i++) change_on(i, &full);
    for (int64_t key = 0; key < 12; key++) {
        for (size_t i = 0; i < 3; i++) {
            tyd_actor chest = {0};
            AS(puppet_on(i)) OK(tyd_actor_for(ctx, "chest", TYD_BODY(key), &chest));
            EXPECT(answer_of(chest, OP_COUNT, 0), (int64_t)i + 1);
        }
    }
}

Test(changes, the_first_login_gate_needs_a_restart) {
    EXPECT_COMPLAINT(try_change(&gated), TYD_CONFLICT, "login_gate needs a restart");
}

TestSuite(changes_seeds, .init = keep_log, .fini = restore_log);

static void run(uint64_t seed) {
    begin_log(seed);
    fleet_open(seed, churn_begin(seed), NULL);
    fleet.stalls = TYD_MS(seed % 2);
    tyd_sim_set_network(fleet.cluster, 0, TYD_MS(seed % 3));
    for (size_t i = 0; i < 3; i++) fleet_start(i);
    for (int i = 0; i < 40; i++) {
        fleet_advance(TYD_MS(fleet_draw(8)));
        churn_change(fleet_runtime(fleet_draw(3)));
    }
    for (size_t i = 0; i < 3; i++) churn_calm(fleet_runtime(i));
    FLEET_AWAIT(churn_is_settled());
    FLEET_AWAIT(churn_has_all_gold(fleet_runtime(0)));
    for (size_t i = 0; i < 3; i++) OK(fleet_stop(i));
    fleet_close();
    churn_end();
}

Test(changes_seeds, nothing_is_lost_while_each_node_changes_at_random) {
    const char *given = getenv("TICKYARD_SEEDS");
    for (uint64_t seed = 1; seed <= (given ? strtoull(given, NULL, 10) : 3); seed++) run(seed);
}

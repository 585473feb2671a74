/* Makes and ends simulated nodes. */
#include "fleet.h"

#include <stdio.h>

struct fleet fleet;

void fleet_open(uint64_t seed, const tyd_module_def *first, const tyd_module_def *second) {
    fleet = (struct fleet){.modules = {first, second},
                           .limits = {.names = 256,
                                      .accounts = 256,
                                      .posts = 16,
                                      .far_spawns = 8,
                                      .idle_timeout = TYD_FOREVER,
                                      .login_timeout = TYD_FOREVER},
                           .log_level = TYD_LOG_ERROR,
                           .random = {hash_mix(seed)}};
    CHECK(tyd_sim_cluster_create(seed, NULL, &fleet.cluster, NULL) == TYD_OK);
    tyd_sim_set_network(fleet.cluster, 0, TYD_US(300));
}

static void destroy(size_t index) {
    if (fleet.before_end) fleet.before_end(index);
    tyd_sim_destroy(fleet.nodes[index]);
    fleet.nodes[index] = NULL;
}

void fleet_close(void) {
    for (size_t i = 0; i < FLEET_MAX; i++) {
        if (fleet.nodes[i]) fleet_crash(i);
    }
    tyd_sim_cluster_destroy(fleet.cluster);
    fleet.cluster = NULL;
}

tyd_status fleet_try_start(size_t index, tyd_error *error) {
    tyd_sim_def def = {random_next(&fleet.random),
                       fleet.cores ? fleet.cores : 1 + fleet_draw(3),
                       fleet.log_level,
                       &fleet.limits,
                       fleet.stalls,
                       .cluster = fleet.cluster};
    CHECK(!fleet.nodes[index] && tyd_sim_create(&def, &fleet.nodes[index], NULL) == TYD_OK);
    tyd_sim_set_store(fleet.nodes[index], TYD_SIM_STORE_SOUND, fleet.latency);
    for (size_t i = 0; i < FLEET_MODULES_MAX && fleet.modules[i]; i++) {
        tyd_load_def module = {.module = fleet.modules[i]};
        CHECK(tyd_runtime_load(fleet_runtime(index), &module, NULL) == TYD_OK);
    }
    if (fleet.path)
        CHECK(tyd_runtime_load(fleet_runtime(index), &(tyd_load_def){.path = fleet.path}, NULL) ==
              TYD_OK);
    tyd_status status = tyd_runtime_start(fleet_runtime(index), error);
    if (status != TYD_OK) destroy(index);
    return status;
}

void fleet_start(size_t index) {
    tyd_error error;
    tyd_status status = fleet_try_start(index, &error);
    if (status != TYD_OK) fprintf(stderr, "%s\n", error.message);
    CHECK(status == TYD_OK);
}

tyd_status fleet_stop(size_t index) {
    tyd_status status = tyd_runtime_stop(fleet_runtime(index), NULL);
    destroy(index);
    return status;
}

void fleet_crash(size_t index) {
    CHECK(tyd_sim_crash(fleet.nodes[index]) == TYD_OK);
    destroy(index);
}

static tyd_sim *any_node(void) {
    for (size_t i = 0; i < FLEET_MAX; i++) {
        if (fleet.nodes[i]) return fleet.nodes[i];
    }
    return NULL;
}

void fleet_advance(tyd_duration duration) {
    tyd_sim_advance(any_node(), duration);
}

tyd_time fleet_now(void) {
    return tyd_sim_now(any_node());
}

uint32_t fleet_draw(uint64_t bound) {
    return (uint32_t)random_below(&fleet.random, bound);
}

tyd_runtime *fleet_runtime(size_t index) {
    return tyd_sim_runtime(fleet.nodes[index]);
}

tyd_cluster_info fleet_info(size_t index) {
    tyd_cluster_info info;
    CHECK(tyd_cluster_read(fleet_runtime(index), &info) == TYD_OK);
    return info;
}

uint64_t fleet_metric(size_t index, const char *name) {
    int64_t value;
    CHECK(tyd_metric_read(fleet_runtime(index), TYD_ALL_CORES, name, &value) == TYD_OK);
    return (uint64_t)value;
}

uint64_t fleet_sum(const char *name) {
    uint64_t sum = 0;
    for (size_t i = 0; i < FLEET_MAX; i++) sum += fleet.nodes[i] ? fleet_metric(i, name) : 0;
    return sum;
}

static bool is_settled(uint64_t *shares) {
    size_t count = 0;
    for (size_t i = 0; i < FLEET_MAX; i++) count += fleet.nodes[i] != NULL;
    uint64_t was = *shares;
    for (size_t i = *shares = 0; i < FLEET_MAX; i++) {
        if (!fleet.nodes[i]) continue;
        tyd_node_info last;
        if (tyd_node_read(fleet_runtime(i), count - 1, &last) != TYD_OK ||
            tyd_node_read(fleet_runtime(i), count, &last) == TYD_OK)
            return false;
        *shares = hash_mix(*shares + fleet_metric(i, "buckets"));
    }
    return *shares == was && fleet_sum("buckets") == TYD_BUCKETS;
}

void fleet_settle(void) {
    uint64_t shares = 0;
    for (int looks = 0; !is_settled(&shares); looks++) {
        CHECK(looks < 300);
        fleet_advance(TYD_MS(200));
    }
}

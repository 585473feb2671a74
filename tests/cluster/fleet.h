/* A simulated cluster, whose nodes a test starts, stops and upsets. */
#pragma once

#include <tickyard/sim.h>
#include <tickyard/tickyard.h>

#include "base/random.h"
#include "common/check.h"

enum { FLEET_MAX = 128, FLEET_MODULES_MAX = 3 };

extern struct fleet {
    tyd_sim_cluster *cluster;
    tyd_sim *nodes[FLEET_MAX]; /* or NULL */
    const tyd_module_def *modules[FLEET_MODULES_MAX];
    const char *path; /* of one more, or NULL */
    tyd_limits limits;
    uint32_t cores; /* or 0, for 1 to 3 at random */
    tyd_duration stalls;
    tyd_duration latency; /* of each commit */
    tyd_log_level log_level;
    random_source random;
    void (*before_end)(size_t index); /* of a node, while its clients can still be read */
} fleet;

/* It has no nodes yet, and small limits for what takes long to clear. */
void fleet_open(uint64_t seed, const tyd_module_def *first, const tyd_module_def *second);
void fleet_close(void);

/* A node that fails to start is gone again. */
tyd_status fleet_try_start(size_t index, tyd_error *error);
void fleet_start(size_t index);
tyd_status fleet_stop(size_t index);
void fleet_crash(size_t index);

void fleet_advance(tyd_duration duration);
tyd_time fleet_now(void);
uint32_t fleet_draw(uint64_t bound);
tyd_runtime *fleet_runtime(size_t index);
tyd_cluster_info fleet_info(size_t index);
uint64_t fleet_metric(size_t index, const char *name);
uint64_t fleet_sum(const char *name);

/* Advances until the condition holds, which it must within a virtual minute. */
#define FLEET_AWAIT(condition)                                                                    \
    for (tyd_time give_up_at = fleet_now() + TYD_SEC(60); !(condition); fleet_advance(TYD_MS(5))) \
    CHECK(fleet_now() < give_up_at)

/* Waits until every node sees the same members, and each serves its share. */
void fleet_settle(void);

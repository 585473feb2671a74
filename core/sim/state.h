/* The state of a simulation. */
#pragma once

#include <tickyard/sim.h>

#include "reactor/simulated.h"
#include "runtime/runtime.h"

struct simulated_core {
    struct simulated_reactor reactor;
    tyd_time deadline; /* from its last step */
    tyd_time stalled_until;
    struct link *stalled_link; /* or NULL */
    tyd_time link_stalled_until;
    uint64_t bytes_to_validate; /* that its steps have earned */
};

/* A job's function runs at once, and its result comes back after the time that it has spent. */
struct simulated_worker {
    tyd_job *job; /* or NULL */
    tyd_time done_at;
};

struct packet {
    struct packet *next;
    tyd_time due;
    size_t size;
    char bytes[];
};

/* What a simulation has as a node. */
struct simulated_node {
    tyd_sim_cluster *cluster; /* or NULL */
    list in_cluster;
    tyd_time paused_until;
    tyd_time membership_at;
    tyd_time sending_at;

    struct carrier carrier;
    bool is_connected;
    struct packet *arriving; /* the earliest first */
    bool is_deaf;
    bool is_mute;
    uint64_t cut_from[NODES / 64]; /* the nodes that it does not hear */

    struct leases leases;
    struct backend backend;
    bool writes;
    bool has_committed; /* what is in doubt */
};

struct simulated_lease {
    uint64_t run;
    tyd_time renewed_at;
    tyd_node_report card;
};

struct tyd_sim_cluster {
    list nodes;
    uint32_t nodes_made;
    tyd_time now;
    random_source random;
    double loss;
    tyd_duration delay;

    struct backend *entries;
    uint64_t version;
    uint64_t era;
    owned_bytes view;
    size_t lease_count;
    struct simulated_lease leases[NODES];
};

static inline bool sim_draws_loss(tyd_sim_cluster *self) {
    return self->loss > 0 && (double)random_next(&self->random) < self->loss * (double)UINT64_MAX;
}

struct tyd_sim {
    struct simulated_world world;
    tyd_runtime *runtime;
    struct simulated_core *cores;
    struct simulated_worker *workers;
    struct simulated_worker *running_worker; /* while a job's function runs */
    struct simulated_worker store; /* it has no job: its round is carried out when it is done */
    bool is_in_round;
    tyd_duration store_latency;
    uint32_t running_cores; /* 0 before the start and after the stop */
    tyd_duration stalls;
    uint64_t steps_without_pause;
    uint64_t trace;
    bool is_stepping;
    tyd_sim_client *clients;
    struct simulated_node node;
};

#define FOR_EACH_NODE(each, cluster) \
    LIST_FOR_EACH (each, &(cluster)->nodes, tyd_sim, node.in_cluster)

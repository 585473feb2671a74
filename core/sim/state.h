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
};

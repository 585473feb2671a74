/* Makes simulations and their clusters, and drives their runtimes. */
#include <stdio.h>

#include "common/error.h"
#include "host/create.h"
#include "host/node.h"
#include "runtime/step.h"
#include "sim/client.h"
#include "sim/database.h"
#include "sim/network.h"
#include "sim/steps.h"
#include "store/sqlite.h"

static tyd_status launch(tyd_runtime *runtime, tyd_error *error) {
    tyd_sim *sim = runtime->driver_state;
    sim->running_cores = runtime->shared.core_count;
    for (uint32_t i = 0; i < sim->running_cores; i++) {
        simulated_reactor_init(&sim->cores[i].reactor, &sim->world);
        core_attach(&runtime->cores[i], &sim->cores[i].reactor.reactor);
    }
    runtime->admission.listeners.count = 1;
    runtime->admission.listeners.items[0].fd = SIMULATED_LISTENER;
    atomic_store(&runtime->backend_name, sim->cores[0].reactor.reactor.ops->name);
    return TYD_OK;
}

static tyd_time now(const tyd_runtime *runtime) {
    return tyd_sim_now(runtime->driver_state);
}

static bool await(tyd_runtime *runtime, sem_t *semaphore, tyd_time deadline) {
    tyd_sim *sim = runtime->driver_state;
    if (sim_step_any(sim, deadline)) return true;
    if (deadline != TYD_FOREVER) sim_move_clock(sim, deadline);
    return false;
}

static bool join(tyd_runtime *runtime, bool is_clean) {
    tyd_sim *sim = runtime->driver_state;
    while (sim->running_cores > 0)
        atomic_store(&runtime->cores[--sim->running_cores].has_ended, true);
    return true;
}

static const struct driver simulation_driver = {launch, now, await, join, .has_threads = false};

static void make_node(tyd_sim *sim, tyd_sim_cluster *cluster) {
    struct surroundings *surroundings = &sim->runtime->shared.cluster->surroundings;
    surroundings->open_leases = database_open_leases;
    surroundings->open_carrier = network_connect;
    surroundings->context = sim;
    sim->runtime->store.open_twin = database_open;
    sim->runtime->store.twin = sim;
    sim->node.cluster = cluster;
    list_append(&cluster->nodes, &sim->node.in_cluster);
}

tyd_status tyd_sim_create(const tyd_sim_def *def, tyd_sim **made, tyd_error *error) {
    if (!def || !made) return FAIL(error, TYD_INVALID, "an argument is NULL");
    *made = NULL;
    if (def->cluster && def->data)
        return FAIL(error, TYD_INVALID, "a node has its cluster's store");
    tyd_sim *sim = calloc(1, sizeof *sim);
    if (!sim) return FAIL_NO_MEMORY(error);
    sim->world.random.state = def->seed;
    sim->world.wall_offset = TYD_SIM_FIRST_WALL_TIME;
    sim->stalls = def->stalls;

    tyd_runtime_def runtime_def = {.cores = MAX(def->cores, 1),
                                   .limits = def->limits,
                                   .log_level = def->log_level,
                                   .seed = def->seed,
                                   .data = def->data};
    char name[sizeof "sim-4294967295"], address[sizeof name + sizeof ":7100"];
    if (def->cluster) {
        snprintf(name, sizeof name, "sim-%u", ++def->cluster->nodes_made);
        snprintf(address, sizeof address, "%s:7100", name);
        /* No two nodes draw the same numbers, whatever seeds they are given. */
        runtime_def.seed = hash_mix(def->seed) + (uint64_t)def->cluster->nodes_made * TYD_CORES_MAX;
        runtime_def.nats = "simulated";
        runtime_def.node = name;
        runtime_def.advertise = address;
        sim->world.now = def->cluster->now;
    }
    tyd_status status =
        runtime_create(&runtime_def, &simulation_driver, &sim->world.now, &sim->runtime, error);
    if (status == TYD_OK) {
        sim->runtime->driver_state = sim;
        sim->cores = calloc(runtime_def.cores, sizeof *sim->cores);
        sim->workers = calloc((size_t)sim->runtime->shared.limits.workers, sizeof *sim->workers);
        if (!sim->cores || !sim->workers) status = FAIL_NO_MEMORY(error);
    }
    if (status == TYD_OK) {
        if (def->cluster) make_node(sim, def->cluster);
        *made = sim;
    } else {
        tyd_sim_destroy(sim);
    }
    return status;
}

void tyd_sim_destroy(tyd_sim *sim) {
    if (!sim) return;
    if (sim->node.cluster) {
        tyd_runtime_stop(sim->runtime, NULL); /* while its cluster still runs it */
        node_leave(sim->runtime);
        list_remove(&sim->node.in_cluster);
    }
    tyd_runtime_destroy(sim->runtime);
    sim_free_clients(sim);
    simulated_world_free(&sim->world);
    free(sim->cores);
    free(sim->workers);
    free(sim);
}

tyd_runtime *tyd_sim_runtime(tyd_sim *sim) {
    return sim ? sim->runtime : NULL;
}

void tyd_sim_advance(tyd_sim *sim, tyd_duration duration) {
    if (!sim || sim->is_stepping) return;
    tyd_time until = MIN(time_after(sim->world.now, MAX(duration, 0)), TYD_FOREVER - 1);
    while (sim_step_any(sim, until)) continue;
    sim_move_clock(sim, until);
}

tyd_time tyd_sim_now(const tyd_sim *sim) {
    return sim ? sim->world.now : 0;
}

void tyd_sim_spend(tyd_sim *sim, tyd_duration duration) {
    if (!sim) return;
    tyd_time *clock = sim->running_worker ? &sim->running_worker->done_at : &sim->world.now;
    *clock = MIN(time_after(*clock, MAX(duration, 0)), TYD_FOREVER - 1);
    sim_move_clock(sim, sim->world.now);
}

void tyd_sim_set_wall_time(tyd_sim *sim, tyd_wall_time time) {
    if (!sim) return;
    sim->world.wall_offset = MAX(time, 0) - sim->world.now;
    for (uint32_t i = 0; i < sim->running_cores; i++) sim->cores[i].reactor.is_woken = true;
}

tyd_status tyd_sim_stall(tyd_sim *sim, uint32_t core, tyd_duration duration) {
    if (!sim || core >= sim->runtime->shared.core_count) return TYD_INVALID;
    sim->cores[core].stalled_until = time_after(sim->world.now, MAX(duration, 0));
    return TYD_OK;
}

void tyd_sim_set_store(tyd_sim *sim, tyd_sim_store_fault fault, tyd_duration latency) {
    if (!sim) return;
    sim->runtime->store.planted = fault;
    sim->store_latency = MAX(latency, 0);
}

uint64_t tyd_sim_trace(const tyd_sim *sim) {
    return sim ? sim->trace : 0;
}

tyd_status tyd_sim_cluster_create(uint64_t seed, const char *data, tyd_sim_cluster **made,
                                  tyd_error *error) {
    if (!made) return FAIL(error, TYD_INVALID, "an argument is NULL");
    tyd_sim_cluster *self = *made = calloc(1, sizeof *self);
    if (!self) return FAIL_NO_MEMORY(error);
    list_init(&self->nodes);
    self->random.state = hash_mix(seed);
    if ((self->entries = sqlite_open(data, error))) return TYD_OK;
    free(self);
    *made = NULL;
    return TYD_STORE_FAILED;
}

void tyd_sim_cluster_destroy(tyd_sim_cluster *cluster) {
    if (!cluster) return;
    CHECK(list_is_empty(&cluster->nodes));
    cluster->entries->ops->close(cluster->entries);
    free(cluster->view.data);
    free(cluster);
}

tyd_status tyd_sim_pause(tyd_sim *sim, tyd_duration duration) {
    if (!sim || !sim->node.cluster) return TYD_INVALID;
    sim->node.paused_until = MIN(time_after(sim->world.now, MAX(duration, 0)), TYD_FOREVER - 1);
    return TYD_OK;
}

tyd_status tyd_sim_crash(tyd_sim *sim) {
    if (!sim || !sim->node.cluster || sim->is_stepping) return TYD_INVALID;
    /* A commit that was on its way may yet arrive. */
    if (sim->is_in_round && random_below(&sim->world.random, 2))
        store_finish_round(&sim->runtime->store, sim->world.now);
    atomic_store(&sim->runtime->shared.cluster->is_expelled, true);
    tyd_runtime_stop(sim->runtime, NULL);
    sim->world.is_refusing = true;
    for (size_t i = 0; i < sim->world.connection_count; i++)
        sim->world.connections[i]->server_has_closed = true;
    return TYD_OK;
}

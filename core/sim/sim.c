/* Drives a runtime's cores on one thread, in an order drawn from the seed. */
#include "common/error.h"
#include "host/create.h"
#include "runtime/step.h"
#include "runtime/subsystems.h"
#include "sim/client.h"

enum { FREE_STEPS = 4096, STALL_ONE_IN = 16, A_WORKER = TYD_CORES_MAX };
enum { VALIDATED_PER_STEP = 16 << 10, LARGE_CORE_BYTES = 1 << 20 };

/* 1 January 2030, at midnight UTC. */
#define FIRST_WALL_TIME TYD_SEC(1893456000)

/* What a step costs after those, so that endless work can't hold the clock still. */
#define STEP_COST TYD_US(50)

/* When a core would take its next step, if nothing else happened. */
static tyd_time next_step_at(const tyd_sim *sim, const struct simulated_core *core) {
    tyd_time at = simulated_reactor_has_events(&core->reactor) ? DO_NOT_WAIT : core->deadline;
    if (core->stalled_link) at = MIN(at, core->link_stalled_until);
    return MAX(MAX(at, core->stalled_until), sim->world.now);
}

/* How long something stalls for, which is usually 0. */
static tyd_duration draw_stall(tyd_sim *sim) {
    random_source *random = &sim->world.random;
    if (sim->stalls <= 0 || random_below(random, STALL_ONE_IN) != 0) return 0;
    return 1 + (tyd_duration)random_below(random, (uint64_t)sim->stalls);
}

/* Holds back what a core sends to one other, so that messages by other paths overtake it. */
static void stall_a_link(tyd_sim *sim, struct simulated_core *core, struct shard *shard) {
    if (core->stalled_link && core->link_stalled_until > sim->world.now) return;
    if (core->stalled_link) core->stalled_link->is_stalled = false;
    core->stalled_link = NULL;
    tyd_duration stall = draw_stall(sim);
    if (!stall) return;
    core->stalled_link = &shard->rings.links[random_below(&sim->world.random, sim->running_cores)];
    core->stalled_link->is_stalled = true;
    core->link_stalled_until = time_after(sim->world.now, stall);
}

/* A small core is validated after every step, and a large one so seldom that no game notices. */
static void validate_in_turn(struct simulated_core *self, struct core *core) {
    uint64_t bytes = counter_get(&core->shard.metrics.memory_bytes);
    self->bytes_to_validate += VALIDATED_PER_STEP / (1 + bytes / LARGE_CORE_BYTES);
    if (self->bytes_to_validate < bytes) return;
    self->bytes_to_validate = 0;
    subsystems_validate(&core->shard);
}

static void step(tyd_sim *sim, uint32_t index) {
    struct simulated_core *core = &sim->cores[index];
    tyd_duration stall = draw_stall(sim);
    if (stall) {
        tyd_sim_stall(sim, index, stall);
        return;
    }
    stall_a_link(sim, core, sim->runtime->shared.shards[index]);
    thread_role.shard = &sim->runtime->cores[index].shard;
    core->deadline = core_step(&sim->runtime->cores[index], core->deadline);
    thread_role.shard = NULL;
    validate_in_turn(core, &sim->runtime->cores[index]);
    if (sem_trywait(&sim->runtime->loaded_code.for_cores.released) == 0)
        loaded_code_prune(&sim->runtime->loaded_code);

    const metrics *counts = &sim->runtime->shared.shards[index]->metrics;
    uint64_t facts[] = {index, (uint64_t)sim->world.now, counter_get(&counts->messages),
                        counter_get(&counts->crossings), counter_get(&counts->bytes_sent)};
    for (size_t i = 0; i < COUNT_OF(facts); i++) sim->trace = hash_mix(sim->trace + facts[i] + 1);
    if (++sim->steps_without_pause > FREE_STEPS) tyd_sim_spend(sim, STEP_COST);
}

/* The worker that has something to do first, and when; TYD_FOREVER if none has. */
static tyd_time next_worker(tyd_sim *sim, struct simulated_worker **next) {
    tyd_runtime *runtime = sim->runtime;
    bool has_jobs = runtime->workers.in_order || atomic_load(&runtime->workers.submitted);
    tyd_time earliest = TYD_FOREVER;
    for (int64_t i = 0; sim->running_cores && i < runtime->shared.limits.workers; i++) {
        struct simulated_worker *worker = &sim->workers[i];
        tyd_time at = worker->job || has_jobs ? MAX(worker->done_at, sim->world.now) : TYD_FOREVER;
        if (at < earliest) *next = worker;
        earliest = MIN(earliest, at);
    }
    bool is_busy = sim->is_in_round || runtime->store.taken.first ||
                   atomic_load(&runtime->store.queue.is_roused);
    tyd_time at = is_busy ? sim->store.done_at : runtime->store.retry_at;
    at = sim->running_cores ? MAX(at, sim->world.now) : TYD_FOREVER;
    if (at < earliest) *next = &sim->store;
    return MIN(earliest, at);
}

/* A round that has nothing to do takes no time. */
static void step_store(tyd_sim *sim) {
    struct store *store = &sim->runtime->store;
    sim->is_in_round = !sim->is_in_round;
    if (!sim->is_in_round) {
        store_finish_round(store, sim->world.now);
        return;
    }
    while (sem_trywait(&store->queue.pending) == 0) continue;
    store_begin_round(store);
    bool has_work = store->taken.first || store->retry_at <= sim->world.now;
    sim->store.done_at = time_after(sim->world.now, has_work ? sim->store_latency : 0);
}

static void step_worker(tyd_sim *sim, struct simulated_worker *worker) {
    if (worker->job) {
        job_return(worker->job);
        worker->job = NULL;
        return;
    }
    struct workers *workers = &sim->runtime->workers;
    sem_wait(&workers->pending);
    worker->job = workers_take(workers);
    worker->done_at = sim->world.now;
    sim->running_worker = worker;
    thread_role.job = worker->job;
    job_run(worker->job);
    thread_role.job = NULL;
    sim->running_worker = NULL;
}

/* Steps one of the cores or workers that are next, unless that would be after `limit`. */
static bool step_any(tyd_sim *sim, tyd_time limit) {
    struct simulated_worker *worker = sim->workers;
    tyd_time earliest = next_worker(sim, &worker);
    uint32_t next[TYD_CORES_MAX + 1];
    uint32_t count = 0;
    next[count++] = A_WORKER;
    for (uint32_t i = 0; i < sim->running_cores; i++) {
        tyd_time at = next_step_at(sim, &sim->cores[i]);
        if (at < earliest) count = 0;
        earliest = MIN(earliest, at);
        if (at == earliest) next[count++] = i;
    }
    if (earliest > sim->world.now) sim->steps_without_pause = 0;
    if (earliest > limit || earliest == TYD_FOREVER) return false;
    sim->world.now = earliest;
    uint32_t chosen = next[random_below(&sim->world.random, count)];
    sim->is_stepping = true;
    if (chosen == A_WORKER && worker == &sim->store) {
        step_store(sim);
    } else if (chosen == A_WORKER) {
        step_worker(sim, worker);
    } else {
        step(sim, chosen);
    }
    sim->is_stepping = false;
    return true;
}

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
    if (step_any(sim, deadline)) return true;
    if (deadline != TYD_FOREVER) sim->world.now = MAX(sim->world.now, deadline);
    return false;
}

static bool join(tyd_runtime *runtime, bool is_clean) {
    tyd_sim *sim = runtime->driver_state;
    while (sim->running_cores > 0)
        atomic_store(&runtime->cores[--sim->running_cores].has_ended, true);
    return true;
}

static const struct driver simulation_driver = {launch, now, await, join, .has_threads = false};

tyd_status tyd_sim_create(const tyd_sim_def *def, tyd_sim **made, tyd_error *error) {
    if (!def || !made) return FAIL(error, TYD_INVALID, "an argument is NULL");
    *made = NULL;
    tyd_sim *sim = calloc(1, sizeof *sim);
    if (!sim) return FAIL_NO_MEMORY(error);
    sim->world.random.state = def->seed;
    sim->world.wall_offset = FIRST_WALL_TIME;
    sim->stalls = def->stalls;

    tyd_runtime_def runtime_def = {.cores = MAX(def->cores, 1),
                                   .limits = def->limits,
                                   .log_level = def->log_level,
                                   .seed = def->seed,
                                   .data = def->data};
    tyd_status status =
        runtime_create(&runtime_def, &simulation_driver, &sim->world.now, &sim->runtime, error);
    if (status == TYD_OK) {
        sim->runtime->driver_state = sim;
        sim->cores = calloc(runtime_def.cores, sizeof *sim->cores);
        sim->workers = calloc((size_t)sim->runtime->shared.limits.workers, sizeof *sim->workers);
        if (!sim->cores || !sim->workers) status = FAIL_NO_MEMORY(error);
    }
    if (status == TYD_OK) {
        *made = sim;
    } else {
        tyd_sim_destroy(sim);
    }
    return status;
}

void tyd_sim_destroy(tyd_sim *sim) {
    if (!sim) return;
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
    while (step_any(sim, until)) continue;
    sim->world.now = MAX(sim->world.now, until);
}

tyd_time tyd_sim_now(const tyd_sim *sim) {
    return sim ? sim->world.now : 0;
}

void tyd_sim_spend(tyd_sim *sim, tyd_duration duration) {
    if (!sim) return;
    tyd_time *clock = sim->running_worker ? &sim->running_worker->done_at : &sim->world.now;
    *clock = MIN(time_after(*clock, MAX(duration, 0)), TYD_FOREVER - 1);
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

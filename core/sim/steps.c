/* Finds what is next, and runs it. */
#include "sim/steps.h"

#include "runtime/step.h"
#include "runtime/subsystems.h"
#include "sim/network.h"

enum {
    FREE_STEPS = 4096,
    STALL_ONE_IN = 16,
    A_WORKER = TYD_CORES_MAX,
    A_PACKET,
    THE_MEMBERSHIP,
    THE_SENDING,
    ACTIVITIES
};
enum { VALIDATED_PER_STEP = 16 << 10, LARGE_CORE_BYTES = 1 << 20 };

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
        core->stalled_until = time_after(sim->world.now, stall);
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
    if (++sim->steps_without_pause > FREE_STEPS) sim->world.now += STEP_COST;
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

/* What is next in one simulation. */
typedef struct {
    tyd_time at;
    uint32_t count;
    uint32_t chosen[ACTIVITIES]; /* cores, and those after them */
    struct simulated_worker *worker;
} choice;

static void consider(choice *self, uint32_t what, tyd_time at) {
    if (at < self->at) self->count = 0;
    self->at = MIN(self->at, at);
    if (at == self->at) self->chosen[self->count++] = what;
}

static tyd_time errand_at(const tyd_sim *sim, const struct errand *errand, tyd_time due) {
    if (!errand->is_running) return TYD_FOREVER;
    return atomic_load(&errand->is_roused) ? sim->world.now : MAX(due, sim->world.now);
}

static void find_next(tyd_sim *sim, choice *next) {
    next->worker = sim->workers;
    next->at = next_worker(sim, &next->worker);
    next->chosen[0] = A_WORKER;
    next->count = 1;
    for (uint32_t i = 0; i < sim->running_cores; i++)
        consider(next, i, next_step_at(sim, &sim->cores[i]));
    const struct simulated_node *node = &sim->node;
    if (!node->cluster) return;
    const struct cluster *cluster = sim->runtime->shared.cluster;
    if (node->arriving) consider(next, A_PACKET, MAX(node->arriving->due, sim->world.now));
    consider(next, THE_MEMBERSHIP, errand_at(sim, &cluster->membership, node->membership_at));
    consider(next, THE_SENDING, errand_at(sim, &cluster->sending, node->sending_at));
    next->at = MAX(next->at, node->paused_until);
}

static tyd_time run_errand(struct errand *errand) {
    while (sem_trywait(&errand->bell) == 0) continue;
    atomic_store(&errand->is_roused, false);
    return errand->serve(errand->cluster);
}

static void take_step(tyd_sim *sim, const choice *next) {
    struct cluster *cluster = sim->runtime->shared.cluster;
    uint32_t chosen = next->chosen[random_below(&sim->world.random, next->count)];
    switch (chosen) {
    case A_WORKER:
        if (next->worker == &sim->store) step_store(sim);
        if (next->worker != &sim->store) step_worker(sim, next->worker);
        break;
    case A_PACKET: network_deliver(sim); break;
    case THE_MEMBERSHIP: sim->node.membership_at = run_errand(&cluster->membership); break;
    case THE_SENDING: sim->node.sending_at = run_errand(&cluster->sending); break;
    default: step(sim, chosen); break;
    }
}

void sim_move_clock(tyd_sim *sim, tyd_time now) {
    tyd_sim_cluster *cluster = sim->node.cluster;
    sim->world.now = MAX(sim->world.now, now);
    if (!cluster || cluster->now >= sim->world.now) return;
    cluster->now = sim->world.now;
    FOR_EACH_NODE(each, cluster) each->world.now = cluster->now;
}

static tyd_sim *next_node(tyd_sim_cluster *cluster, tyd_sim *any) {
    tyd_time earliest = TYD_FOREVER;
    uint64_t ties = 0;
    FOR_EACH_NODE(each, cluster) {
        choice next;
        find_next(each, &next);
        if (next.at > cluster->now) each->steps_without_pause = 0;
        if (next.at < earliest) ties = 0;
        earliest = MIN(earliest, next.at);
        if (next.at == earliest && random_below(&cluster->random, ++ties) == 0) any = each;
    }
    return any;
}

bool sim_step_any(tyd_sim *sim, tyd_time limit) {
    if (sim->node.cluster) sim = next_node(sim->node.cluster, sim);
    choice next;
    find_next(sim, &next);
    if (next.at > sim->world.now) sim->steps_without_pause = 0;
    if (next.at > limit || next.at == TYD_FOREVER) return false;
    sim_move_clock(sim, next.at);
    if (sim->node.paused_until == next.at)
        find_next(sim, &next); /* all that it has missed is due */
    sim->is_stepping = true;
    take_step(sim, &next);
    sim->is_stepping = false;
    sim_move_clock(sim, sim->world.now);
    return true;
}

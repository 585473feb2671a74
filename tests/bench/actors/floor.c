/* The floor of the messaging workloads: a push, a pop and an indirect call, with a batched ring
 * between cores. It has no mailboxes, ids, limits, fairness or sleep. */
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <string.h>

#include "actors/plan.h"
#include "common/check.h"

enum { CORES_MAX = 2, BATCH = 128, SPINS_BEFORE_YIELD = 1000 };

typedef struct actor actor;
typedef void handler(actor *self, uint64_t value);

/* The core is in the address, so that sending reads nothing of the receiver's. */
typedef struct {
    actor *actor;
    size_t core;
} address;

struct actor {
    _Alignas(CACHE_LINE) handler *handle;
    size_t core;
    address next;
    uint64_t received;
    uint64_t sum;
};

typedef struct {
    actor *to;
    uint64_t value;
} envelope;

/* It has room for every message that can be in flight, so the writer never looks at the reader.
 * The parts lie two lines apart because processors fetch lines in pairs. */
typedef struct {
    _Alignas(2 * CACHE_LINE) envelope *slots;
    size_t mask;
    _Alignas(2 * CACHE_LINE) size_t written;
    _Alignas(2 * CACHE_LINE) _Atomic size_t published;
    _Alignas(2 * CACHE_LINE) size_t read;
} queue;

static queue queues[CORES_MAX][CORES_MAX]; /* from, to */
static size_t cores;
static atomic_bool finished;

static address director;
static address *starters; /* each is sent `starting_value` to begin a round */
static uint64_t starter_count, starting_value;
static round_tally tally;

static inline void send_value(const actor *from, address to, uint64_t value) {
    queue *out = &queues[from->core][to.core];
    out->slots[out->written++ & out->mask] = (envelope){to.actor, value};
}

static void launch(void) {
    for (uint64_t i = 0; i < starter_count; i++) {
        send_value(director.actor, starters[i], starting_value);
    }
}

static void take_report(actor *self, uint64_t value) {
    round_outcome outcome = tally_report(&tally, value);
    if (outcome == ROUND_OVER) launch();
    if (outcome == RUN_OVER) finished = true;
}

static void report_sum(actor *self) {
    send_value(self, director, self->sum);
    self->received = self->sum = 0;
}

static void pass_token(actor *self, uint64_t hops_left) {
    self->sum += hops_left;
    if (hops_left > 0) {
        send_value(self, self->next, hops_left - 1);
    } else {
        report_sum(self);
    }
}

static void send_burst(actor *self, uint64_t each) {
    for (uint64_t value = 1; value <= each; value++) send_value(self, self->next, value);
}

static void take_item(actor *self, uint64_t value) {
    self->sum += value;
    if (++self->received == tally.plan.messages) report_sum(self);
}

static void make_queues(uint64_t in_flight) {
    size_t capacity = 2;
    while (capacity <= in_flight) capacity *= 2;
    for (size_t from = 0; from < cores; from++) {
        for (size_t to = 0; to < cores; to++) {
            queues[from][to].slots = bench_allocate(capacity, sizeof(envelope));
            queues[from][to].mask = capacity - 1;
        }
    }
}

static address place(actor *self, handler *handle, size_t core, address next) {
    *self = (actor){.handle = handle, .core = core, .next = next};
    return (address){self, core};
}

static round_plan prepare_rings(void) {
    uint64_t members = bench_number("members"), laps = bench_number("laps");
    bool split = strcmp(bench_text("placement"), "split") == 0;
    starter_count = bench_number("rings");
    starting_value = members * laps;
    starters = bench_allocate(starter_count, sizeof *starters);
    actor *unused = bench_allocate(starter_count * members, sizeof *unused);
    for (uint64_t ring = 0; ring < starter_count; ring++) {
        address last = starters[ring] = place(unused++, pass_token, ring % cores, director);
        for (uint64_t i = 1; i < members; i++) {
            last = place(unused++, pass_token, (split ? ring + i : ring) % cores, last);
        }
        starters[ring].actor->next = last;
    }
    make_queues(starter_count);
    return plan_rings(starter_count, members, laps);
}

static round_plan prepare_fanin(void) {
    starter_count = bench_number("senders");
    starting_value = bench_number("each");
    starters = bench_allocate(starter_count, sizeof *starters);
    actor *unused = bench_allocate(starter_count + 1, sizeof *unused);
    address sink = place(unused++, take_item, 0, director);
    for (uint64_t i = 0; i < starter_count; i++) starters[i] = place(unused++, send_burst, 0, sink);
    make_queues(starter_count * starting_value);
    return plan_fanin(starter_count, starting_value);
}

static inline void deliver(queue *in) {
    envelope next = in->slots[in->read++ & in->mask];
    next.to->handle(next.to, next.value);
}

/* Handles a batch from the other core, and publishes what has been sent to it. */
static bool exchange(size_t core) {
    queue *in = &queues[1 - core][core], *out = &queues[core][1 - core];
    size_t waiting = atomic_load_explicit(&in->published, memory_order_acquire) - in->read;
    for (size_t left = MIN(waiting, BATCH); left > 0; left--) deliver(in);
    if (atomic_load_explicit(&out->published, memory_order_relaxed) != out->written) {
        atomic_store_explicit(&out->published, out->written, memory_order_release);
    }
    return waiting > 0;
}

static void *run_core(void *own_queue) {
    queue *own = own_queue;
    size_t core = own == &queues[0][0] ? 0 : 1;
    for (unsigned spins = 0; !finished;) {
        int handled = 0;
        for (; handled < BATCH && own->read != own->written; handled++) deliver(own);
        bool crossed = cores > 1 && exchange(core);
        if (!crossed && handled == 0 && ++spins % SPINS_BEFORE_YIELD == 0) sched_yield();
    }
    return NULL;
}

/* Pins it to the CPU that is number `core` among those allowed, if there are that many. */
static pthread_t start_core(size_t core) {
    cpu_set_t allowed, chosen;
    REQUIRE(sched_getaffinity(0, sizeof allowed, &allowed) == 0);
    CPU_ZERO(&chosen);
    for (size_t cpu = 0, seen = 0; cpu < CPU_SETSIZE; cpu++) {
        if (CPU_ISSET(cpu, &allowed) && seen++ == core) CPU_SET(cpu, &chosen);
    }
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, run_core, &queues[core][core]) == 0);
    if (CPU_COUNT(&chosen) > 0) pthread_setaffinity_np(thread, sizeof chosen, &chosen);
    return thread;
}

static round_plan prepare(const char *workload) {
    if (strcmp(workload, "rings") == 0) return prepare_rings();
    if (strcmp(workload, "fanin") == 0) return prepare_fanin();
    bench_fail("there is no workload called %s", workload);
}

int main(int argc, char **argv) {
    const char *workload = bench_begin(argc, argv);
    cores = bench_number("cores");
    REQUIRE(cores <= CORES_MAX);
    director = place(bench_allocate(1, sizeof(actor)), take_report, 0, director);
    tally.plan = prepare(workload);
    tally.milliseconds = bench_number("ms");
    launch();

    pthread_t threads[CORES_MAX];
    for (size_t core = 0; core < cores; core++) threads[core] = start_core(core);
    for (size_t core = 0; core < cores; core++) pthread_join(threads[core], NULL);
    bench_report(stopwatch_mean(&tally.watch));
    return 0;
}

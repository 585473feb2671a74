/* Drives the bank with simulated clients, and copies the store's files after each commit. */
#include "life.h"

#include <stdlib.h>
#include <tickyard/metrics.h>

#include "base/random.h"
#include "runtime/runtime.h"

enum { CLIENTS = 3, WAITS_MAX = 2000 };

extern const tyd_module_def tyd_module;

/* The back end's calls take no context, so one life runs at a time. */
static struct {
    const life_def *def;
    life *life;
    life_counts *counts;
    tyd_sim *sim;
    tyd_sim_client *clients[CLIENTS];
    random_source random;
    const struct backend_ops *real_ops;
    struct backend_ops watched_ops;
    bool is_writing;
} run;

static uint32_t draw(uint64_t bound) {
    return (uint32_t)random_below(&run.random, bound);
}

static uint64_t metric(const char *name) {
    int64_t value;
    CHECK(tyd_metric_read(tyd_sim_runtime(run.sim), TYD_ALL_CORES, name, &value) == TYD_OK);
    return (uint64_t)value;
}

/* An error must have a cause. An account that waits for a bad disk can miss a call's deadline. */
static void count_answer(const tyd_frame *answer) {
    if (answer->status == TYD_OK) {
        run.counts->acknowledged[answer->opcode - OP_BALANCE] += run.def->operations > 0;
    } else if (answer->status == TYD_REFUSED && answer->opcode != OP_BALANCE) {
        run.counts->refusals++;
    } else if (run.def->has_bad_disk &&
               (answer->status == TYD_STORE_FAILED || answer->status == TYD_TIMEOUT)) {
        run.counts->store_failures++;
    } else {
        history_print(&run.life->history);
        fprintf(stderr, "opcode %u has failed with no cause: %s\n", answer->opcode,
                tyd_status_text(answer->status));
        abort();
    }
}

static void take_answers(void) {
    for (size_t i = 0; i < CLIENTS && run.clients[i]; i++) {
        tyd_status status;
        for (tyd_frame answer; (status = tyd_sim_receive(run.clients[i], &answer)) == TYD_OK;) {
            history_answer(&run.life->history, answer.request - 1, answer.status, answer.body);
            count_answer(&answer);
        }
        CHECK(status == TYD_NOT_FOUND);
    }
}

static void add_crash_point(void) {
    CHECK(run.life->point_count < CRASH_POINTS_MAX);
    take_answers();
    run.life->points[run.life->point_count++] =
        (crash_point){image_take(run.def->sim.data), run.life->history.now};
}

static bool watch_begin(struct backend *backend, bool writes) {
    run.is_writing = writes;
    return run.real_ops->begin(backend, writes);
}

static bool watch_commit(struct backend *backend) {
    CHECK(run.real_ops->commit(backend));
    if (run.is_writing) add_crash_point();
    return true;
}

static struct backend *backend_in_use(void) {
    return tyd_sim_runtime(run.sim)->store.backend;
}

static void start(void) {
    CHECK(tyd_sim_create(&run.def->sim, &run.sim, NULL) == TYD_OK);
    tyd_runtime *runtime = tyd_sim_runtime(run.sim);
    /* A bad disk is logged as an error, thousands of times over. */
    if (run.def->has_bad_disk && run.def->sim.log_level == TYD_LOG_ERROR)
        runtime->shared.log.level = TYD_LOG_ERROR + 1;
    tyd_sim_set_store(run.sim, TYD_SIM_STORE_SOUND, run.def->latency);
    CHECK(tyd_runtime_load(runtime, &(tyd_load_def){.module = &tyd_module}, NULL) == TYD_OK);
    CHECK(tyd_runtime_start(runtime, NULL) == TYD_OK);
    run.real_ops = backend_in_use()->ops;
    run.watched_ops = *run.real_ops;
    run.watched_ops.begin = watch_begin;
    run.watched_ops.commit = watch_commit;
    backend_in_use()->ops = &run.watched_ops;
    add_crash_point();
    for (size_t i = 0; i < CLIENTS; i++) CHECK(tyd_sim_connect(run.sim, &run.clients[i]) == TYD_OK);
}

static void send_operation(operation next) {
    char room[ORDER_SIZE];
    size_t index = history_send(&run.life->history, next);
    tyd_frame frame = {next.opcode, 0, (uint32_t)index + 1, operation_body(&next, 0, room)};
    CHECK(tyd_sim_send(run.clients[draw(CLIENTS)], frame) == TYD_OK);
}

static void advance(tyd_duration duration) {
    tyd_sim_advance(run.sim, duration);
    take_answers();
}

/* In ever longer steps, as a store that has failed is tried again only after a second. */
static void await_answers(size_t left_open) {
    for (int waits = 1; history_count_open(&run.life->history) > left_open; waits++) {
        if (waits == WAITS_MAX) history_print(&run.life->history);
        CHECK(waits < WAITS_MAX);
        advance(TYD_US(50) * waits);
    }
}

/* The amounts are large enough for accounts to run short. */
static operation draw_operation(void) {
    uint32_t accounts = run.def->accounts, from = draw(accounts);
    if (draw(4) == 0) return (operation){OP_BALANCE, .from = from};
    operation next = {(uint16_t)(OP_TRANSFER + draw(3)), .from = from};
    next.to = (from + 1 + draw(accounts - 1)) % accounts;
    next.gold = 1 + draw(FIRST_GOLD);
    return next;
}

static void reload(void) {
    tyd_reload_def def = {"bank", .module = &tyd_module};
    tyd_reload_result result;
    CHECK(tyd_runtime_reload(tyd_sim_runtime(run.sim), &def, 1, &result, NULL) == TYD_OK);
    CHECK(result.actors_failed == 0);
    run.counts->reloads++;
}

static void do_business(void) {
    const life_def *def = run.def;
    uint32_t spell = 0; /* operations until the disk is sound again */
    for (uint32_t i = 0; i < def->operations; i++) {
        bool is_crowded = history_count_open(&run.life->history) >= def->in_flight;
        if (spell > 0 && (--spell == 0 || is_crowded)) {
            spell = 0;
            advance(TYD_MS(1) << draw(12));
            tyd_sim_set_store(run.sim, TYD_SIM_STORE_SOUND, def->latency);
            if (draw(2)) advance(TYD_SEC(1));
        }
        await_answers(def->in_flight - 1);
        if (def->has_bad_disk && spell == 0 && draw(10) == 0) {
            spell = 1 + draw(5);
            tyd_sim_set_store(run.sim, draw(2) ? TYD_SIM_STORE_FULL : TYD_SIM_STORE_DOWN,
                              def->latency);
        }
        /* A search for room that has found none is made again only after a while. */
        if (def->sim.limits->persistent_actors && draw(6) == 0) advance(TYD_MS(100));
        send_operation(draw_operation());
        if (def->has_reloads && draw(8) == 0) reload();
        if (draw(3) == 0) advance(draw((uint64_t)(def->latency + TYD_US(200))));
    }
    tyd_sim_set_store(run.sim, TYD_SIM_STORE_SOUND, def->latency);
    await_answers(0);
}

static void await_mail(void) {
    const struct persistence *shared = tyd_sim_runtime(run.sim)->shared.shards[0]->records->shared;
    for (int waits = 1; atomic_load(&shared->mail_bytes) > 0; waits++) {
        CHECK(waits < WAITS_MAX);
        advance(TYD_MS(1) * waits);
    }
}

/* A read is tried again, as it can meet a store that is not yet known to be sound. */
static void audit(void) {
    for (bool is_whole = false; !is_whole;) {
        const operation *reads = run.life->history.operations + run.life->history.count;
        for (uint32_t i = 0; i < run.def->accounts; i++)
            send_operation((operation){OP_BALANCE, .from = i});
        await_answers(0);
        is_whole = true;
        for (uint32_t i = 0; i < run.def->accounts; i++) {
            is_whole &= reads[i].status == TYD_OK;
            run.life->last.gold[i] = reads[i].gold;
        }
        if (!is_whole) advance(TYD_MS(200));
    }
}

life *life_run(const life_def *def, const disk_image *disk, const history *past,
               life_counts *counts) {
    life *self = malloc(sizeof *self);
    CHECK(self);
    *self = (life){*past, .last = balances_at_first()};
    memset(&run, 0, sizeof run);
    run.def = def;
    run.life = self;
    run.counts = counts;
    run.random.state = hash_mix(def->sim.seed);

    image_restore(disk, def->sim.data);
    start();
    do_business();
    await_mail();
    audit();

    counts->reruns += metric("transactions_rerun");
    counts->backlog_pauses += metric("limit_uncommitted_bytes");
    if (!def->has_bad_disk) counts->evictions += metric("loads") - metric("persistent_actors");
    counts->redeliveries += metric("mail_handled") - metric("mail_sent");
    self->has_redelivered = metric("mail_handled") > metric("mail_sent");
    self->trace = tyd_sim_trace(run.sim);
    backend_in_use()->ops = run.real_ops;
    CHECK(tyd_runtime_stop(tyd_sim_runtime(run.sim), NULL) == TYD_OK);
    tyd_sim_destroy(run.sim);
    return self;
}

void life_free(life *self) {
    for (size_t i = 0; i < self->point_count; i++) image_free(&self->points[i].disk);
    free(self);
}

/* Loads and reloads on real threads, under traffic, while another thread reads what is loaded. */
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <tickyard/metrics.h>

#include "common/check.h"
#include "support/churn.h"

enum { CHANGES = 150, OP_WORK = 9000, OP_RESULT };

static _Atomic bool is_over;
static sem_t worked;

static void *read_figures(void *runtime) {
    while (!atomic_load(&is_over)) {
        tyd_module_info info;
        for (size_t i = 0; tyd_module_read(runtime, i, &info) == TYD_OK; i++) CHECK(info.name[0]);
        tyd_label_figures label;
        for (size_t i = 0; tyd_label_read(runtime, 0, i, &label) == TYD_OK; i++)
            CHECK(label.module[0]);
        tyd_metric_read(runtime, TYD_ALL_CORES, "module_jobs", &(int64_t){0});
        tyd_runtime_drain(runtime, tyd_runtime_find(runtime, "driver"), TYD_MS(10));
    }
    return NULL;
}

static tyd_status echo(tyd_job *job, tyd_bytes input) {
    return tyd_job_reply(job, input);
}

/* The cores go on serving while it blocks. */
static tyd_runtime *preparing;

static tyd_status prepare(tyd_ctx *ctx) {
    CHECK(tyd_runtime_drain(preparing, tyd_find(ctx, "driver"), TYD_FOREVER) == TYD_OK);
    return tyd_module_share(ctx, malloc(1));
}

static tyd_status start_work(tyd_ctx *ctx, void *state) {
    CHECK(tyd_module_shared(ctx));
    return tyd_work_ask(ctx, &(tyd_work_ask_def){"echo", .reply_opcode = OP_RESULT, TYD_FOREVER});
}

static tyd_status take_result(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    CHECK(msg->status == TYD_OK && tyd_metric_add(ctx, 0, 1) == TYD_OK);
    sem_post(&worked);
    return TYD_OK;
}

static const tyd_actor_def foreman = {"foreman", .route = TYD_SERVICE, .on_start = start_work,
                                      .handlers = TYD_HANDLERS({OP_RESULT, .fn = take_result})};
static const tyd_module_def works =
    TYD_MODULE_DEF(.name = "works", .opcodes = TYD_OPCODES({OP_WORK, OP_RESULT}),
                   .actors = TYD_ACTORS(&foreman), .exports = TYD_EXPORTS(TYD_WORK("echo", echo)),
                   .metrics = TYD_METRICS({.name = "jobs"}), .on_prepare = prepare,
                   .free_shared = free);

int main(void) {
    sem_init(&worked, 0, 0);
    tyd_runtime *runtime;
    const tyd_limits limits = {.request_timeout = TYD_SEC(100), .shutdown_timeout = TYD_SEC(100)};
    tyd_runtime_def def = {3, .limits = &limits, .log_level = TYD_LOG_ERROR, .data = TYD_IN_MEMORY};
    CHECK(tyd_runtime_create(&def, &runtime, NULL) == TYD_OK);
    CHECK(tyd_runtime_load(runtime, &(tyd_load_def){.module = churn_begin(1)}, NULL) == TYD_OK);
    CHECK(tyd_runtime_start(runtime, NULL) == TYD_OK);
    pthread_t reader;
    CHECK(pthread_create(&reader, NULL, read_figures, runtime) == 0);

    preparing = runtime;
    CHECK(tyd_runtime_load(runtime, &(tyd_load_def){.module = &works}, NULL) == TYD_OK);
    while (sem_wait(&worked) != 0) continue;
    for (int i = 0; i < CHANGES; i++) churn_change(runtime);
    churn_calm(runtime);
    while (!churn_is_settled() || !churn_has_all_gold(runtime)) sched_yield();

    atomic_store(&is_over, true);
    pthread_join(reader, NULL);
    tyd_runtime_destroy(runtime);
    churn_end();
    return 0;
}

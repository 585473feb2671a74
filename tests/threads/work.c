/* Workers and calendar timers on real threads and the real clock. */
#include <sched.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <string.h>
#include <tickyard/tickyard.h>

#include "common/check.h"

enum { OP_RESULT = 1000, OP_GATE_PASSED, OP_OPEN_GATE, OP_INSTANT };
enum { CORES = 4, JOBS = 2000, SIZE_MAX_OF_JOB = 200 };

static sem_t gate, finished;
static _Atomic int unheard;

static tyd_status mirror(tyd_job *job, tyd_bytes input) {
    CHECK(tyd_job_reply(job, input) == TYD_OK);
    return tyd_job_reply(job, input);
}

/* Only a handler opens the gate, so it would never open if work held up a core. */
static tyd_status wait_at_gate(tyd_job *job, tyd_bytes input) {
    return sem_wait(&gate) == 0 ? TYD_OK : TYD_FAILED;
}

static tyd_status wait_until_unwanted(tyd_job *job, tyd_bytes input) {
    while (tyd_job_is_wanted(job)) sched_yield();
    unheard++;
    return TYD_OK;
}

static tyd_status offload_number(tyd_ctx *ctx, uint64_t number) {
    char input[SIZE_MAX_OF_JOB];
    memset(input, (char)number, sizeof input);
    tyd_work_ask_def def = {
        "mirror", {input, number % sizeof input}, OP_RESULT, TYD_FOREVER, number};
    return tyd_work_ask(ctx, &def);
}

static tyd_status on_result(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    CHECK(msg->status == TYD_OK && msg->body.size == msg->tag % SIZE_MAX_OF_JOB);
    for (size_t i = 0; i < msg->body.size; i++) {
        CHECK(((const char *)msg->body.data)[i] == (char)msg->tag);
    }
    if (msg->tag < JOBS) return offload_number(ctx, msg->tag + 1);
    CHECK(tyd_timer_start(ctx, &(tyd_timer_def){.work = "gate", .opcode = OP_GATE_PASSED}, NULL) ==
          TYD_OK);
    return tyd_timer_start(ctx, &(tyd_timer_def){.after = TYD_MS(2), .opcode = OP_OPEN_GATE}, NULL);
}

static tyd_status open_gate(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    return sem_post(&gate) == 0 ? TYD_OK : TYD_FAILED;
}

static tyd_status on_gate_passed(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    tyd_wall_time at;
    tyd_calendar_def daily = {.repeat = TYD_DAILY, .time_zone = "Asia/Shanghai"};
    CHECK(tyd_calendar_next(ctx, &daily, 0, &at) == TYD_OK && at == TYD_HOURS(16));
    at = tyd_wall_now(ctx) + TYD_MS(5);
    tyd_calendar_def def = {.at = at, .opcode = OP_INSTANT, .body = TYD_BODY(at)};
    return tyd_calendar_start(ctx, &def, NULL);
}

static tyd_status on_instant(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    CHECK(tyd_wall_now(ctx) >= *(const tyd_wall_time *)msg->body.data);
    CHECK(tyd_work_ask(ctx, &(tyd_work_ask_def){.work = "linger", .reply_opcode = OP_RESULT}) ==
          TYD_OK);
    sem_post(&finished);
    return tyd_stop(ctx, tyd_self(ctx));
}

static tyd_status start(tyd_ctx *ctx, void *state) {
    return offload_number(ctx, 0);
}

static tyd_status start_module(tyd_ctx *ctx, void *state) {
    return tyd_spawn(ctx, &(tyd_spawn_def){.type = "employer"}, NULL);
}

static const tyd_actor_def employer = {
    .name = "employer",
    .on_start = start,
    .handlers = TYD_HANDLERS(
        {.opcode = OP_RESULT, .fn = on_result}, {.opcode = OP_GATE_PASSED, .fn = on_gate_passed},
        {.opcode = OP_OPEN_GATE, .fn = open_gate}, {.opcode = OP_INSTANT, .fn = on_instant}),
};

static const tyd_module_def module =
    TYD_MODULE_DEF(.name = "work", .opcodes = TYD_OPCODES({1000, 1099}),
                   .actors = TYD_ACTORS(&employer), .on_start = start_module,
                   .exports =
                       TYD_EXPORTS(TYD_WORK("mirror", mirror), TYD_WORK("gate", wait_at_gate),
                                   TYD_WORK("linger", wait_until_unwanted)));

int main(void) {
    sem_init(&gate, 0, 0);
    sem_init(&finished, 0, 0);
    for (tyd_backend backend = TYD_BACKEND_AUTO; backend <= TYD_BACKEND_EPOLL; backend += 2) {
        tyd_runtime *runtime;
        tyd_runtime_def def = {.cores = CORES, .backend = backend, .log_level = TYD_LOG_ERROR};
        CHECK(tyd_runtime_create(&def, &runtime, NULL) == TYD_OK);
        CHECK(tyd_runtime_load(runtime, &(tyd_load_def){.module = &module}, NULL) == TYD_OK);
        CHECK(tyd_runtime_start(runtime, NULL) == TYD_OK);
        for (int i = 0; i < CORES; i++) sem_wait(&finished);
        CHECK(tyd_runtime_stop(runtime, NULL) == TYD_OK);
        CHECK(atomic_exchange(&unheard, 0) == CORES);
        tyd_runtime_destroy(runtime);
    }
    return 0;
}

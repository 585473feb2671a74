/* A handler that outlasts its runtime's destruction can still use its context. */
#include <semaphore.h>
#include <stdlib.h>
#include <tickyard/tickyard.h>

#include "common/check.h"

enum { OP_LINGER = 1000 };

static sem_t entered, released, logged;

static tyd_status linger(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    sem_post(&entered);
    sem_wait(&released);
    tyd_log(ctx, TYD_LOG_ERROR, "still here");
    sem_post(&logged);
    return TYD_OK;
}

static const tyd_actor_def lingerer = {.name = "lingerer",
                                       .route = TYD_SERVICE,
                                       .handlers =
                                           TYD_HANDLERS({.opcode = OP_LINGER, .fn = linger})};

static const tyd_module_def module =
    TYD_MODULE_DEF(.name = "linger", .opcodes = TYD_OPCODES({1000, 1000}),
                   .actors = TYD_ACTORS(&lingerer));

int main(void) {
    sem_init(&entered, 0, 0);
    sem_init(&released, 0, 0);
    sem_init(&logged, 0, 0);
    tyd_runtime *runtime;
    tyd_runtime_def def = {.cores = 1, .limits = &(tyd_limits){.shutdown_timeout = TYD_MS(1)}};
    CHECK(tyd_runtime_create(&def, &runtime, NULL) == TYD_OK);
    CHECK(tyd_runtime_load(runtime, &(tyd_load_def){.module = &module}, NULL) == TYD_OK);
    CHECK(tyd_runtime_start(runtime, NULL) == TYD_OK);
    CHECK(tyd_post(runtime, tyd_runtime_find(runtime, "lingerer"), OP_LINGER, TYD_NO_BODY) ==
          TYD_OK);
    sem_wait(&entered);

    CHECK(tyd_runtime_stop(runtime, NULL) == TYD_TIMEOUT);
    tyd_runtime_destroy(runtime);
    sem_post(&released);
    sem_wait(&logged);
    _Exit(EXIT_SUCCESS); /* the runtime is leaked on purpose */
}

/* Outside threads call an actor at once, and each gets its own replies, until the runtime stops. */
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <tickyard/tickyard.h>

#include "common/check.h"

enum { OP_ECHO = 1000, OP_IGNORE };
enum { THREADS = 8, CALLS = 500 };

static tyd_runtime *runtime;
static _Atomic int threads_begun;

static tyd_status echo(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    return tyd_reply(ctx, msg, msg->body);
}

static tyd_status ignore(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    return tyd_request_keep(ctx, msg, &(tyd_request){0});
}

static const tyd_actor_def wall = {
    .name = "wall",
    .route = TYD_SERVICE,
    .mailbox = 2,
    .handlers = TYD_HANDLERS({.opcode = OP_ECHO, .fn = echo}, {.opcode = OP_IGNORE, .fn = ignore})};

static const tyd_module_def module =
    TYD_MODULE_DEF(.name = "canyon", .opcodes = TYD_OPCODES({1000, 1099}),
                   .actors = TYD_ACTORS(&wall));

static void *shout(void *unused) {
    int words[16] = {threads_begun++};
    tyd_actor target = tyd_runtime_find(runtime, "wall");
    for (words[1] = 0; words[1] < CALLS; words[1]++) {
        tyd_bytes body = tyd_bytes_of(words, words[1] % 2 ? sizeof words : 2 * sizeof *words),
                  reply;
        CHECK(tyd_runtime_call(runtime, target, OP_ECHO, body, TYD_FOREVER, &reply) == TYD_OK);
        CHECK(reply.size == body.size && memcmp(reply.data, words, body.size) == 0);
        tyd_runtime_release(reply);
    }
    return NULL;
}

static void *wait_in_vain(void *target) {
    CHECK(tyd_runtime_call(runtime, *(tyd_actor *)target, OP_IGNORE, TYD_NO_BODY, TYD_FOREVER,
                           NULL) == TYD_STOPPED);
    return NULL;
}

int main(void) {
    CHECK(tyd_runtime_create(&(tyd_runtime_def){.cores = 2}, &runtime, NULL) == TYD_OK);
    CHECK(tyd_runtime_load(runtime, &(tyd_load_def){.module = &module}, NULL) == TYD_OK);
    CHECK(tyd_runtime_start(runtime, NULL) == TYD_OK);
    pthread_t waiter, threads[THREADS];
    tyd_actor target = tyd_runtime_find(runtime, "wall");
    CHECK(pthread_create(&waiter, NULL, wait_in_vain, &target) == 0);
    for (int i = 0; i < THREADS; i++) CHECK(pthread_create(&threads[i], NULL, shout, NULL) == 0);
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    CHECK(tyd_runtime_stop(runtime, NULL) == TYD_OK);
    pthread_join(waiter, NULL);
    tyd_runtime_destroy(runtime);
    return 0;
}

/* Outside threads post hits at an actor, and then wait for it to have handled them. */
#include <pthread.h>
#include <stdatomic.h>
#include <tickyard/tickyard.h>

#include "common/check.h"

enum { OP_HIT = 1000, OP_RELAY };
enum { THREADS = 4, HITS = 1000, DAMAGE = 10, FULL_HP = 100, ROUNDS = 50 };

/* Not atomic: the drain alone must make the actor's writes safe to read. */
static int hp, hits_from[THREADS];
static tyd_runtime *runtime;
static _Atomic int threads_begun;
static bool goes_by_relay;

static tyd_status hit(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    hp = MAX(hp - DAMAGE, 0);
    hits_from[*(const int *)msg->body.data]++;
    return TYD_OK;
}

static tyd_status relay(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    return tyd_send_waiting(ctx, tyd_find(ctx, "boss"), OP_HIT, msg->body, TYD_FOREVER);
}

static const tyd_actor_def boss = {
    .name = "boss", .route = TYD_SERVICE, .handlers = TYD_HANDLERS({.opcode = OP_HIT, .fn = hit})};
static const tyd_actor_def herald = {
    .name = "herald",
    .route = TYD_SERVICE,
    .handlers = TYD_HANDLERS({.opcode = OP_RELAY, .fn = relay, .awaits = true})};

static const tyd_module_def module =
    TYD_MODULE_DEF(.name = "raid", .opcodes = TYD_OPCODES({1000, 1099}),
                   .actors = TYD_ACTORS(&boss, &herald));

static void *attack(void *unused) {
    int index = threads_begun++ % THREADS;
    tyd_actor target = tyd_runtime_find(runtime, goes_by_relay ? "herald" : "boss");
    for (int i = 0; i < HITS / THREADS; i++) {
        tyd_status status;
        while ((status = tyd_post(runtime, target, goes_by_relay ? OP_RELAY : OP_HIT,
                                  TYD_BODY(index))) == TYD_FULL) {
            CHECK(tyd_runtime_drain(runtime, target, TYD_FOREVER) == TYD_OK);
        }
        CHECK(status == TYD_OK);
    }
    CHECK((goes_by_relay ? tyd_runtime_drain_all(runtime, TYD_FOREVER)
                         : tyd_runtime_drain(runtime, target, TYD_FOREVER)) == TYD_OK);
    CHECK(hits_from[index] == HITS / THREADS);
    hits_from[index] = 0;
    return NULL;
}

int main(void) {
    tyd_runtime_def def = {.cores = 2, .limits = &(tyd_limits){.posts = 256}};
    CHECK(tyd_runtime_create(&def, &runtime, NULL) == TYD_OK);
    CHECK(tyd_runtime_load(runtime, &(tyd_load_def){.module = &module}, NULL) == TYD_OK);
    CHECK(tyd_runtime_start(runtime, NULL) == TYD_OK);
    for (int round = 0; round < ROUNDS; round++) {
        hp = FULL_HP;
        goes_by_relay = round % 2;
        pthread_t threads[THREADS];
        for (int i = 0; i < THREADS; i++)
            CHECK(pthread_create(&threads[i], NULL, attack, NULL) == 0);
        for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
        CHECK(hp == 0);
    }
    tyd_runtime_destroy(runtime);
    return 0;
}

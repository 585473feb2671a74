/* Spawns idle actors, and measures the time or the memory that each takes. */
#include <string.h>

#include "actors/plan.h"
#include "modules/module.h"

enum { OP_SPAWN_BATCH = OP_FIRST_OWN, OP_ALL_STARTED };

typedef struct {
    tyd_actor spawner;
    uint64_t wanted;
    uint64_t alive;
    uint64_t checksum;
    int64_t resident_before;
    stopwatch watch;
} census;

static tyd_status idler_start(tyd_ctx *ctx, void *state) {
    census *all = tyd_module_state(ctx);
    all->checksum += *(const uint64_t *)state;
    if (++all->alive < all->wanted) return TYD_OK;
    return send_integer(ctx, all->spawner, OP_ALL_STARTED, all->checksum);
}

static void idler_stop(tyd_ctx *ctx, void *state) {
    census *all = tyd_module_state(ctx);
    all->alive--;
}

static tyd_status spawner_start(tyd_ctx *ctx, void *state) {
    census *all = tyd_module_state(ctx);
    all->spawner = tyd_self(ctx);
    all->wanted = size_setting(ctx, "actors");
    all->resident_before = bench_resident_bytes();
    stopwatch_start(&all->watch);
    return send_integer(ctx, all->spawner, OP_SPAWN_BATCH, all->wanted);
}

static tyd_status spawn_batch(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    uint64_t left = integer_of(msg);
    for (int i = 0; i < SPAWN_BATCH && left > 0; i++, left--) {
        REQUIRE_OK(
            tyd_spawn(ctx, &(tyd_spawn_def){.type = "idler", .state = TYD_BODY(left)}, NULL));
    }
    return left > 0 ? send_integer(ctx, tyd_self(ctx), OP_SPAWN_BATCH, left) : TYD_OK;
}

static tyd_status all_started(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    census *all = tyd_module_state(ctx);
    stopwatch_stop(&all->watch, all->wanted);
    REQUIRE(all->alive == all->wanted && integer_of(msg) == all->wanted * (all->wanted + 1) / 2);
    if (strcmp(tyd_setting_text(ctx, "measure"), "bytes") == 0) {
        return finish((double)(bench_resident_bytes() - all->resident_before) /
                      (double)all->wanted);
    }
    return finish(stopwatch_mean(&all->watch));
}

static const tyd_actor_def idler_actor = {
    .name = "idler",
    .state_size = sizeof(uint64_t),
    .on_start = idler_start,
    .on_stop = idler_stop,
};

static const tyd_actor_def spawner_actor = {
    .name = "spawner",
    .route = TYD_SERVICE,
    .on_start = spawner_start,
    .handlers = TYD_HANDLERS(INTEGER_HANDLER(OP_SPAWN_BATCH, spawn_batch),
                             INTEGER_HANDLER(OP_ALL_STARTED, all_started)),
};

BENCH_MODULE(.name = "spawn", .actors = TYD_ACTORS(&spawner_actor, &idler_actor),
             .state_size = sizeof(census),
             .settings = TYD_SETTINGS(SIZE_SETTING("actors"), {.name = "measure"}));

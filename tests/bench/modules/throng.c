/* Players who walk about within 10 by 10, and see 20. It measures the share of the core that this
 * takes. */
#include <stdlib.h>
#include <tickyard/game.h>

#include "modules/module.h"

enum { OP_BUILD = OP_FIRST_OWN, OP_PLAY, OP_OPEN, OP_CLOSE };
enum { WIDTH = 10, SIGHT = 20, SIGHT_LIMIT = 1024, PLAY_BATCHES = 100 };

typedef struct {
    tyd_actor zone;
    tyd_actor *players;
    uint64_t count;
    uint64_t batch;
    tyd_timer play;
    tyd_time opened_at;
    double cpu_before;
} throng;

static tyd_point anywhere(tyd_ctx *ctx) {
    double x = (double)tyd_random(ctx, 10001), y = (double)tyd_random(ctx, 10001);
    return (tyd_point){x * WIDTH / 10000, y * WIDTH / 10000};
}

static tyd_status start(tyd_ctx *ctx, void *state) {
    throng *all = state;
    all->players = bench_allocate(size_setting(ctx, "players"), sizeof(tyd_actor));
    REQUIRE_OK(tyd_zone_spawn(ctx, &(tyd_zone_def){0}, &all->zone));
    return tyd_timer_start(ctx, &(tyd_timer_def){.opcode = OP_BUILD}, NULL);
}

static tyd_status build(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    throng *all = state;
    uint64_t wanted = size_setting(ctx, "players");
    for (int i = 0; i < 10 && all->count < wanted; i++) {
        tyd_unit_def def = {.stats = TYD_STATS({"speed", TYD_FIXED(3)}),
                            .zone = all->zone,
                            .at = anywhere(ctx),
                            .sight = SIGHT};
        REQUIRE_OK(tyd_unit_spawn(ctx, &def, &all->players[all->count++]));
    }
    if (all->count < wanted)
        return tyd_timer_start(ctx, &(tyd_timer_def){.opcode = OP_BUILD}, NULL);
    REQUIRE_OK(
        tyd_timer_start(ctx, &(tyd_timer_def){.every = TYD_MS(10), .opcode = OP_PLAY}, &all->play));
    tyd_duration warm_up = TYD_MS(tyd_setting_integer(ctx, "warm_ms"));
    return tyd_timer_start(ctx, &(tyd_timer_def){.after = warm_up, .opcode = OP_OPEN}, NULL);
}

/* Each picks a new place every second. */
static tyd_status play(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    throng *all = state;
    for (uint64_t i = all->batch++ % PLAY_BATCHES; i < all->count; i += PLAY_BATCHES)
        REQUIRE_OK(tyd_unit_walk(ctx, all->players[i], anywhere(ctx)));
    return TYD_OK;
}

static tyd_status open_window(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    throng *all = state;
    all->opened_at = tyd_now(ctx);
    all->cpu_before = thread_cpu_seconds();
    tyd_duration window = TYD_SEC(tyd_setting_integer(ctx, "seconds"));
    return tyd_timer_start(ctx, &(tyd_timer_def){.after = window, .opcode = OP_CLOSE}, NULL);
}

static tyd_status close_window(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    throng *all = state;
    double cpu_used = thread_cpu_seconds() - all->cpu_before;
    tyd_timer_cancel(ctx, all->play);
    for (uint64_t i = 0; i < all->count; i++) {
        size_t seen = tyd_unit_seen(tyd_unit_of(ctx, all->players[i]), NULL, 0);
        REQUIRE(seen == (all->count > SIGHT_LIMIT ? SIGHT_LIMIT : all->count - 1));
    }
    return finish(100 * cpu_used / ((double)(tyd_now(ctx) - all->opened_at) / 1e9));
}

static void stop(tyd_ctx *ctx, void *state) {
    free(((throng *)state)->players);
}

static const tyd_actor_def throng_actor = {
    .name = "throng",
    .state_size = sizeof(throng),
    .route = TYD_SERVICE,
    .on_start = start,
    .on_stop = stop,
    .handlers = TYD_HANDLERS({.opcode = OP_BUILD, .fn = build}, {.opcode = OP_PLAY, .fn = play},
                             {.opcode = OP_OPEN, .fn = open_window},
                             {.opcode = OP_CLOSE, .fn = close_window}),
};

BENCH_MODULE(.name = "throng", .actors = TYD_ACTORS(&throng_actor),
             .settings = TYD_SETTINGS(SIZE_SETTING("players"), SIZE_SETTING("seconds"),
                                      SIZE_SETTING("warm_ms")));

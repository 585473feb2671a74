/* Keeps many actor timers alive on the real clock, and measures how late their handlers run. */
#include <stdlib.h>

#include "base/clock.h"
#include "modules/module.h"

enum { OP_DUE = OP_FIRST_OWN, OP_ALL_STARTED, OP_WINDOW_OVER };
enum { TIMERS_EACH = 10, SETTLING_MS = 100, TICKS_TRACKED = 1 << 17, SAMPLES_MAX = 1 << 20 };

/* A tick is a whole millisecond of CLOCK_MONOTONIC. */
typedef struct {
    tyd_actor observer;
    uint64_t owners_unstarted;
    uint64_t span_ms;
    int64_t first_tick, end_tick; /* the window that is sampled */
    uint32_t unfired[TICKS_TRACKED];
    int64_t *samples;
    size_t sample_count;
} record;

static int64_t tick_after(const tyd_ctx *ctx, int64_t delay_ms) {
    return (tyd_now(ctx) + TYD_MS(delay_ms + 1) - 1) / TYD_MS(1);
}

static void start_timer(tyd_ctx *ctx, record *all) {
    int64_t delay_ms = 1 + (int64_t)tyd_random(ctx, all->span_ms);
    int64_t tick = tick_after(ctx, delay_ms);
    all->unfired[tick % TICKS_TRACKED]++;
    tyd_timer_def def = {.after = TYD_MS(delay_ms), .opcode = OP_DUE, .body = TYD_BODY(tick)};
    REQUIRE_OK(tyd_timer_start(ctx, &def, NULL));
}

static tyd_status timer_due(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    record *all = tyd_module_state(ctx);
    int64_t tick = (int64_t)integer_of(msg);
    tyd_duration lateness = clock_monotonic() - TYD_MS(tick);
    REQUIRE(lateness >= 0);
    if (tick >= all->first_tick && tick < all->end_tick) {
        REQUIRE(all->sample_count < SAMPLES_MAX);
        all->samples[all->sample_count++] = lateness;
    }
    all->unfired[tick % TICKS_TRACKED]--;
    ++*(uint64_t *)state;
    start_timer(ctx, all);
    return TYD_OK;
}

static tyd_status owner_start(tyd_ctx *ctx, void *state) {
    record *all = tyd_module_state(ctx);
    for (int i = 0; i < TIMERS_EACH; i++) start_timer(ctx, all);
    if (--all->owners_unstarted > 0) return TYD_OK;
    return tyd_send(ctx, all->observer, OP_ALL_STARTED, TYD_NO_BODY);
}

static tyd_status observer_start(tyd_ctx *ctx, void *state) {
    record *all = tyd_module_state(ctx);
    all->observer = tyd_self(ctx);
    all->owners_unstarted = size_setting(ctx, "timers") / TIMERS_EACH;
    all->span_ms = size_setting(ctx, "span_ms");
    all->samples = bench_allocate(SAMPLES_MAX, sizeof *all->samples);
    REQUIRE(all->span_ms + size_setting(ctx, "ms") + SETTLING_MS < TICKS_TRACKED);
    for (uint64_t i = all->owners_unstarted; i > 0; i--) spawn_on(ctx, 0, "owner", TYD_NO_BODY);
    return TYD_OK;
}

/* The window keeps clear of the timers that came due during set-up, and closes well before the
 * count is taken. */
static tyd_status open_window(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    record *all = tyd_module_state(ctx);
    int64_t window_ms = tyd_setting_integer(ctx, "ms");
    all->first_tick = tick_after(ctx, SETTLING_MS);
    all->end_tick = all->first_tick + window_ms;
    tyd_timer_def def = {.after = TYD_MS(window_ms + 2 * SETTLING_MS), .opcode = OP_WINDOW_OVER};
    REQUIRE_OK(tyd_timer_start(ctx, &def, NULL));
    return TYD_OK;
}

static tyd_status window_over(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    record *all = tyd_module_state(ctx);
    for (int64_t tick = all->first_tick; tick < all->end_tick; tick++) {
        REQUIRE(all->unfired[tick % TICKS_TRACKED] == 0);
    }
    return finish((double)bench_p99(all->samples, all->sample_count) / TYD_US(1));
}

static void free_samples(tyd_ctx *ctx, void *state) {
    free(((record *)state)->samples);
}

static const tyd_actor_def owner_actor = {
    .name = "owner",
    .state_size = sizeof(uint64_t),
    .on_start = owner_start,
    .handlers = TYD_HANDLERS(INTEGER_HANDLER(OP_DUE, timer_due)),
};

static const tyd_actor_def observer_actor = {
    .name = "observer",
    .route = TYD_SERVICE,
    .on_start = observer_start,
    .handlers = TYD_HANDLERS({.opcode = OP_ALL_STARTED, .fn = open_window},
                             {.opcode = OP_WINDOW_OVER, .fn = window_over}),
};

BENCH_MODULE(.name = "lateness", .actors = TYD_ACTORS(&observer_actor, &owner_actor),
             .state_size = sizeof(record), .on_stop = free_samples,
             .settings = TYD_SETTINGS(SIZE_SETTING("timers"), SIZE_SETTING("span_ms"),
                                      SIZE_SETTING("ms")));

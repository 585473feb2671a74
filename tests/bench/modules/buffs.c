/* Units whose buffs tick every second, on the real clock, or as the floor, actors with as many
 * repeating timers. Each starts at a random millisecond, so that few ticks share a firing. */
#include <stdlib.h>
#include <string.h>
#include <tickyard/game.h>

#include "base/clock.h"
#include "modules/module.h"

enum { OP_NEXT_BATCH = OP_FIRST_OWN, OP_OPEN, OP_CLOSE, OP_START_TIMER, OP_FIRED };
enum { EACH = 10, BATCHES = 1000 };

#define FULL_HP INT64_C(1000000000)

typedef struct {
    bool is_floor;
    uint64_t count;
    tyd_actor *bearers;
    uint32_t *order; /* of all the buffs, shuffled */
    uint64_t batches_done;
    int64_t resident_before;
    uint64_t ticks_before;
    tyd_time opened_at;
    tyd_duration cpu_before;
} census;

static tyd_status prepare(tyd_ctx *ctx) {
    static const char table[] = "name,duration_ms,period_ms,effect,amount,stack_by\n"
                                "burn,3600000,1000,damage,1,source\n";
    return tyd_tables_load(ctx, &(tyd_table_source){"buffs", .text = {table, sizeof table - 1}}, 1);
}

static tyd_status start_timer(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    return tyd_timer_start(ctx, &(tyd_timer_def){.every = TYD_SEC(1), .opcode = OP_FIRED}, NULL);
}

static tyd_status fired(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    ++*(uint64_t *)state;
    return TYD_OK;
}

static tyd_status start(tyd_ctx *ctx, void *state) {
    census *all = state;
    all->is_floor = strcmp(tyd_setting_text(ctx, "subject"), "floor") == 0;
    all->count = size_setting(ctx, "units");
    all->bearers = bench_allocate(all->count, sizeof *all->bearers);
    all->order = bench_allocate(all->count * EACH, sizeof *all->order);
    for (uint32_t i = 0; i < all->count * EACH; i++) {
        uint64_t other = tyd_random(ctx, i + 1);
        all->order[i] = all->order[other];
        all->order[other] = i;
    }
    for (tyd_actor *each = all->bearers; each < all->bearers + all->count; each++) {
        REQUIRE_OK(all->is_floor ? tyd_spawn(ctx, &(tyd_spawn_def){.type = "ticker"}, each)
                                 : tyd_unit_spawn(ctx, &(tyd_unit_def){.hp = FULL_HP}, each));
    }
    return tyd_timer_start(ctx, &(tyd_timer_def){.after = TYD_MS(200), .opcode = OP_NEXT_BATCH},
                           NULL);
}

static tyd_status next_batch(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    census *all = state;
    if (all->batches_done == 0) all->resident_before = bench_resident_bytes();
    uint64_t total = all->count * EACH, first = total * all->batches_done / BATCHES;
    for (uint64_t i = first, end = total * ++all->batches_done / BATCHES; i < end; i++) {
        tyd_actor bearer = all->bearers[all->order[i] / EACH];
        tyd_buff_def def = {.name = "burn", .source = {1 + all->order[i] % EACH}};
        REQUIRE_OK(all->is_floor ? tyd_send(ctx, bearer, OP_START_TIMER, TYD_NO_BODY)
                                 : tyd_buff_apply(ctx, bearer, &def));
    }
    bool is_last = all->batches_done == BATCHES;
    tyd_timer_def next = {.after = is_last ? TYD_SEC(1) : 0,
                          .opcode = is_last ? OP_OPEN : OP_NEXT_BATCH};
    return tyd_timer_start(ctx, &next, NULL);
}

static uint64_t count_ticks(tyd_ctx *ctx, const census *all) {
    uint64_t ticks = 0;
    for (const tyd_actor *each = all->bearers; each < all->bearers + all->count; each++) {
        const tyd_unit *unit = tyd_unit_of(ctx, *each);
        REQUIRE(all->is_floor || tyd_unit_stacks(unit, "burn") == EACH);
        ticks += all->is_floor ? *(uint64_t *)tyd_state_of(ctx, *each)
                               : (uint64_t)(FULL_HP - tyd_unit_hp(unit));
    }
    return ticks;
}

static tyd_status open_window(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    census *all = state;
    all->ticks_before = count_ticks(ctx, all);
    if (strcmp(tyd_setting_text(ctx, "measure"), "bytes") == 0) {
        return finish((double)(bench_resident_bytes() - all->resident_before) /
                      (double)(all->count * EACH));
    }
    all->opened_at = tyd_now(ctx);
    all->cpu_before = clock_read(CLOCK_THREAD_CPUTIME_ID);
    tyd_timer_def end = {.after = TYD_SEC(tyd_setting_integer(ctx, "seconds")), .opcode = OP_CLOSE};
    return tyd_timer_start(ctx, &end, NULL);
}

static tyd_status close_window(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    census *all = state;
    tyd_duration cpu = clock_read(CLOCK_THREAD_CPUTIME_ID) - all->cpu_before;
    double ticks = (double)(count_ticks(ctx, all) - all->ticks_before);
    double due = (double)(all->count * EACH) * (double)(tyd_now(ctx) - all->opened_at) / 1e9;
    REQUIRE(ticks > 0.8 * due && ticks < 1.2 * due);
    return finish((double)cpu / ticks);
}

static void stop(tyd_ctx *ctx, void *state) {
    census *all = state;
    free(all->bearers);
    free(all->order);
}

static const tyd_actor_def ticker_actor = {
    .name = "ticker",
    .state_size = sizeof(uint64_t),
    .handlers = TYD_HANDLERS({.opcode = OP_START_TIMER, .fn = start_timer},
                             {.opcode = OP_FIRED, .fn = fired}),
};

static const tyd_actor_def census_actor = {
    .name = "census",
    .state_size = sizeof(census),
    .route = TYD_SERVICE,
    .on_start = start,
    .on_stop = stop,
    .handlers = TYD_HANDLERS({.opcode = OP_NEXT_BATCH, .fn = next_batch},
                             {.opcode = OP_OPEN, .fn = open_window},
                             {.opcode = OP_CLOSE, .fn = close_window}),
};

BENCH_MODULE(.name = "buffs", .actors = TYD_ACTORS(&census_actor, &ticker_actor),
             .on_prepare = prepare,
             .settings = TYD_SETTINGS(SIZE_SETTING("units"), SIZE_SETTING("seconds"),
                                      {.name = "subject"}, {.name = "measure"}));

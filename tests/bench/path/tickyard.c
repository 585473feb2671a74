/* Units that each set out for every goal in turn. It times the whole order. */
#include "common/bench.h"
#include "common/stopwatch.h"
#include "path/town.h"

enum { OP_SET_OUT = 1000, LEGS_MAX = 256 };

static town place;
static tyd_actor walkers[JOURNEY_ENDS];
static stopwatch watch;

static tyd_status populate(tyd_ctx *ctx, void *state) {
    tyd_unit_def def = {.stats = TYD_STATS({"speed", TYD_FIXED(3)})};
    TYD_TRY(tyd_zone_spawn(ctx, &(tyd_zone_def){.level = place.path}, &def.zone));
    for (size_t i = 0; i < JOURNEY_ENDS; i++) {
        def.at = place.starts[i];
        TYD_TRY(tyd_unit_spawn(ctx, &def, &walkers[i]));
    }
    return TYD_OK;
}

static tyd_status set_out(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    const tyd_unit *unit = tyd_unit_of(ctx, tyd_self(ctx));
    stopwatch_start(&watch);
    for (size_t i = 0; i < JOURNEY_ENDS; i++) {
        tyd_point ends[LEGS_MAX];
        REQUIRE(tyd_unit_walk(ctx, tyd_self(ctx), place.goals[i]) == TYD_OK);
        size_t legs = tyd_unit_path(unit, ends, LEGS_MAX);
        REQUIRE(legs > 1 && legs <= LEGS_MAX && tyd_distance(ends[legs - 1], place.goals[i]) == 0);
    }
    stopwatch_stop(&watch, JOURNEY_ENDS);
    return TYD_OK;
}

static const tyd_actor_def mayor = {.name = "mayor", .route = TYD_SERVICE, .on_start = populate};
static const tyd_actor_def walker = {
    .extends = TYD_UNIT_TYPE, .handlers = TYD_HANDLERS({.opcode = OP_SET_OUT, .fn = set_out})};
static const tyd_module_def module =
    TYD_MODULE_DEF(.name = "walkers", .opcodes = TYD_OPCODES({1000, 1099}),
                   .actors = TYD_ACTORS(&mayor, &walker));

int main(int argc, char **argv) {
    bench_begin(argc, argv);
    tyd_sim *sim = town_open(&place, &module);
    tyd_sim_advance(sim, 0);
    for (watch = stopwatch_for(bench_number("ms")); stopwatch_wants_more(&watch);) {
        uint64_t before = watch.operations;
        for (size_t i = 0; i < JOURNEY_ENDS; i++)
            REQUIRE(tyd_post(tyd_sim_runtime(sim), walkers[i], OP_SET_OUT, TYD_NO_BODY) == TYD_OK);
        tyd_sim_advance(sim, 0);
        REQUIRE(watch.operations == before + (uint64_t)JOURNEY_ENDS * JOURNEY_ENDS);
    }
    town_close(&place, sim);
    bench_report(stopwatch_mean(&watch));
    return 0;
}

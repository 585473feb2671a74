/* The actor that runs a messaging workload in rounds, and checks and times each. */
#include "modules/director.h"

static tyd_status start(tyd_ctx *ctx, void *state) {
    round_tally *tally = state;
    tally->plan = workload_prepare(ctx);
    tally->milliseconds = size_setting(ctx, "ms");
    workload_launch(ctx);
    return TYD_OK;
}

static tyd_status report(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    round_tally *tally = state;
    round_outcome outcome = tally_report(tally, integer_of(msg));
    if (outcome == RUN_OVER) return finish(stopwatch_mean(&tally->watch));
    if (outcome == ROUND_OVER) workload_launch(ctx);
    return TYD_OK;
}

const tyd_actor_def director_actor = {
    .name = "director",
    .state_size = sizeof(round_tally),
    .route = TYD_SERVICE,
    .mailbox = ROOM_FOR_ALL,
    .on_start = start,
    .handlers = TYD_HANDLERS(INTEGER_HANDLER(OP_REPORT, report)),
};

/* The actor that runs a messaging workload in rounds, and checks and times each. */
#include "modules/director.h"

#include <string.h>

#include "common/family.h"

typedef struct {
    round_tally tally;
    bool counts_cpu;
    tyd_duration cpu_of_warm_up;
} director;

static double figure_of(const director *self) {
    const stopwatch *watch = &self->tally.watch;
    if (!self->counts_cpu) return stopwatch_mean(watch);
    return (double)(family_cpu(getppid()) - self->cpu_of_warm_up) / (double)watch->operations;
}

static tyd_status start(tyd_ctx *ctx, void *state) {
    director *self = state;
    round_tally *tally = &self->tally;
    self->counts_cpu = strcmp(tyd_setting_text(ctx, "measure"), "cpu") == 0;
    tally->plan = workload_prepare(ctx);
    tally->milliseconds = size_setting(ctx, "ms");
    workload_launch(ctx);
    return TYD_OK;
}

static tyd_status report(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    director *self = state;
    round_outcome outcome = tally_report(&self->tally, integer_of(msg));
    if (outcome == RUN_OVER) return finish(figure_of(self));
    if (outcome == ROUND_GOES_ON) return TYD_OK;
    if (self->counts_cpu && self->tally.rounds == 1) self->cpu_of_warm_up = family_cpu(getppid());
    workload_launch(ctx);
    return TYD_OK;
}

const tyd_actor_def director_actor = {
    .name = "director",
    .state_size = sizeof(director),
    .route = TYD_SERVICE,
    .mailbox = ROOM_FOR_ALL,
    .on_start = start,
    .handlers = TYD_HANDLERS(INTEGER_HANDLER(OP_REPORT, report)),
};

/* Times the shutdown of a runtime whose actors all have unsaved changes, and then starts another to
 * see that it has them. */
#include <tickyard/metrics.h>

#include "common/stopwatch.h"
#include "hero.pb-c.h"
#include "modules/module.h"
#include "store/plan.h"
#include "store/rows.h"

enum { OP_EXPLORE = OP_FIRST_OWN, OP_COMPARE, OP_ANSWERED, AT_ONCE = 1000 };

static tyd_status explore(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    Explorer *self = tyd_saved(ctx);
    row own = row_numbered(integer_of(msg));
    REQUIRE_OK(tyd_set_bytes(ctx, &self->map, TYD_BODY(own.value)));
    return tyd_reply(ctx, msg, TYD_NO_BODY);
}

static tyd_status compare(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    const Explorer *self = tyd_saved(ctx);
    row own = row_numbered(integer_of(msg));
    REQUIRE(self->map.len == sizeof own.value);
    REQUIRE(memcmp(self->map.data, own.value, sizeof own.value) == 0);
    return tyd_reply(ctx, msg, TYD_NO_BODY);
}

/* The guide passes one request on to every explorer, a few at a time. */
typedef struct {
    tyd_request request;
    uint16_t opcode;
    uint64_t count;
    uint64_t asked;
    uint64_t answered;
} guide;

static void ask_next(tyd_ctx *ctx, guide *self) {
    uint64_t number = self->asked++, key = row_numbered(number).key;
    tyd_ask_def ask = {.opcode = self->opcode,
                       .reply_opcode = OP_ANSWERED,
                       .body = TYD_BODY(number),
                       .timeout = TYD_FOREVER};
    REQUIRE_OK(tyd_ask_to(ctx, "explorer", TYD_BODY(key), &ask));
}

static tyd_status ask_all(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    guide *self = state;
    *self = (guide){.opcode = msg->opcode, .count = integer_of(msg)};
    REQUIRE_OK(tyd_request_keep(ctx, msg, &self->request));
    while (self->asked < self->count && self->asked < AT_ONCE) ask_next(ctx, self);
    return TYD_OK;
}

static tyd_status count_answer(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    guide *self = state;
    REQUIRE_OK(msg->status);
    if (self->asked < self->count) ask_next(ctx, self);
    if (++self->answered < self->count) return TYD_OK;
    return tyd_request_answer(ctx, self->request, TYD_OK, TYD_NO_BODY);
}

static const tyd_actor_def explorer_actor = {
    .name = "explorer",
    .is_persistent = true,
    .saved = &explorer__descriptor,
    .lazy = TYD_LAZY("map"),
    .handlers =
        TYD_HANDLERS(INTEGER_HANDLER(OP_EXPLORE, explore), INTEGER_HANDLER(OP_COMPARE, compare)),
};

static const tyd_actor_def guide_actor = {
    .name = "guide",
    .route = TYD_SERVICE,
    .state_size = sizeof(guide),
    .mailbox = ROOM_FOR_ALL,
    .handlers =
        TYD_HANDLERS(INTEGER_HANDLER(OP_EXPLORE, ask_all), INTEGER_HANDLER(OP_COMPARE, ask_all),
                     {.opcode = OP_ANSWERED, .fn = count_answer}),
};

BENCH_MODULE(.name = "stop", .actors = TYD_ACTORS(&explorer_actor, &guide_actor));

/* With so long an interval, only the shutdown saves lazy fields. */
static tyd_runtime *start_and_ask_all(uint16_t opcode, uint64_t actors) {
    tyd_runtime_def def = {.cores = 1,
                           .limits = &(tyd_limits){.save_interval = TYD_DAYS(1)},
                           .log_level = TYD_LOG_WARNING,
                           .data = bench_text("data")};
    tyd_runtime *runtime;
    REQUIRE_OK(tyd_runtime_create(&def, &runtime, NULL));
    REQUIRE_OK(tyd_runtime_load(runtime, &(tyd_load_def){.module = &tyd_module}, NULL));
    REQUIRE_OK(tyd_runtime_start(runtime, NULL));
    REQUIRE_OK(tyd_runtime_call(runtime, tyd_runtime_find(runtime, "guide"), opcode,
                                TYD_BODY(actors), TYD_FOREVER, NULL));
    return runtime;
}

static uint64_t count_saves(const tyd_runtime *runtime) {
    int64_t saves;
    REQUIRE_OK(tyd_metric_read(runtime, TYD_ALL_CORES, "saves", &saves));
    return (uint64_t)saves;
}

int main(int argc, char **argv) {
    bench_begin(argc, argv);
    uint64_t actors = bench_number("actors");
    fresh_folder(bench_text("data"));
    tyd_runtime *runtime = start_and_ask_all(OP_EXPLORE, actors);
    uint64_t earlier_saves = count_saves(runtime);

    stopwatch watch = {0};
    stopwatch_start(&watch);
    REQUIRE_OK(tyd_runtime_stop(runtime, NULL));
    REQUIRE(count_saves(runtime) - earlier_saves == actors);
    tyd_runtime_destroy(runtime);
    stopwatch_stop(&watch, actors);

    tyd_runtime_destroy(start_and_ask_all(OP_COMPARE, actors));
    bench_report(stopwatch_mean(&watch));
    return 0;
}

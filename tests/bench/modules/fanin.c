/* Many senders that each send a burst to one sink. */
#include <stdlib.h>

#include "modules/director.h"

enum { OP_BURST = OP_FIRST_OWN, OP_ITEM };

typedef struct {
    tyd_actor director;
    uint64_t expected;
    uint64_t received;
    uint64_t sum;
} sink;

typedef struct {
    tyd_actor *senders;
    uint64_t count;
    uint64_t each;
} layout;

static tyd_status send_burst(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    const tyd_actor *to = state;
    uint64_t each = integer_of(msg);
    for (uint64_t value = 1; value <= each; value++) send_integer(ctx, *to, OP_ITEM, value);
    return TYD_OK;
}

static tyd_status take_item(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    sink *self = state;
    self->sum += integer_of(msg);
    if (++self->received < self->expected) return TYD_OK;

    send_integer(ctx, self->director, OP_REPORT, self->sum);
    self->received = self->sum = 0;
    return TYD_OK;
}

round_plan workload_prepare(tyd_ctx *ctx) {
    layout *self = tyd_module_state(ctx);
    self->count = size_setting(ctx, "senders");
    self->each = size_setting(ctx, "each");
    self->senders = bench_allocate(self->count, sizeof *self->senders);

    sink state = {.director = tyd_self(ctx), .expected = self->count * self->each};
    tyd_actor to = spawn_on(ctx, 0, "sink", TYD_BODY(state));
    for (uint64_t i = 0; i < self->count; i++) {
        self->senders[i] = spawn_on(ctx, 0, "sender", TYD_BODY(to));
    }
    return plan_fanin(self->count, self->each);
}

void workload_launch(tyd_ctx *ctx) {
    const layout *self = tyd_module_state(ctx);
    for (uint64_t i = 0; i < self->count; i++) {
        send_integer(ctx, self->senders[i], OP_BURST, self->each);
    }
}

static void free_layout(tyd_ctx *ctx, void *state) {
    free(((layout *)state)->senders);
}

static const tyd_actor_def sender_actor = {
    .name = "sender",
    .state_size = sizeof(tyd_actor),
    .handlers = TYD_HANDLERS(INTEGER_HANDLER(OP_BURST, send_burst)),
};

static const tyd_actor_def sink_actor = {
    .name = "sink",
    .state_size = sizeof(sink),
    .mailbox = ROOM_FOR_ALL,
    .handlers = TYD_HANDLERS(INTEGER_HANDLER(OP_ITEM, take_item)),
};

BENCH_MODULE(.name = "fanin", .actors = TYD_ACTORS(&director_actor, &sender_actor, &sink_actor),
             .state_size = sizeof(layout), .on_stop = free_layout,
             .settings = TYD_SETTINGS(SIZE_SETTING("senders"), SIZE_SETTING("each"),
                                      DIRECTOR_SETTINGS));

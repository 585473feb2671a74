/* Rings of actors that each pass one token round. A pair is a ring of two. */
#include <stdlib.h>
#include <string.h>

#include "modules/director.h"

enum { OP_TOKEN = OP_FIRST_OWN, OP_LINK };

typedef struct {
    tyd_actor next;
    tyd_actor director;
    uint64_t sum;
} member;

typedef struct {
    tyd_actor *heads;
    uint64_t rings;
    uint64_t hops;
} layout;

static tyd_status pass_token(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    member *self = state;
    uint64_t hops_left = integer_of(msg);
    self->sum += hops_left;
    if (hops_left > 0) return send_integer(ctx, self->next, OP_TOKEN, hops_left - 1);

    send_integer(ctx, self->director, OP_REPORT, self->sum);
    self->sum = 0;
    return TYD_OK;
}

static tyd_status link_to(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    member *self = state;
    self->next.bits = integer_of(msg);
    return TYD_OK;
}

/* Each member is given the one spawned before it, and the head is then told of the last. */
static tyd_actor spawn_ring(tyd_ctx *ctx, uint64_t ring, uint64_t members, bool split) {
    uint32_t cores = tyd_core_count(ctx);
    member state = {.director = tyd_self(ctx)};
    tyd_actor head = state.next = spawn_on(ctx, ring % cores, "member", TYD_BODY(state));
    for (uint64_t i = 1; i < members; i++) {
        state.next = spawn_away(ctx, (split ? ring + i : ring) % cores, "member", TYD_BODY(state));
    }
    send_integer(ctx, head, OP_LINK, state.next.bits);
    return head;
}

round_plan workload_prepare(tyd_ctx *ctx) {
    layout *self = tyd_module_state(ctx);
    uint64_t members = size_setting(ctx, "members"), laps = size_setting(ctx, "laps");
    bool split = strcmp(tyd_setting_text(ctx, "placement"), "split") == 0;
    self->rings = size_setting(ctx, "rings");
    self->hops = members * laps;
    self->heads = bench_allocate(self->rings, sizeof *self->heads);
    for (uint64_t i = 0; i < self->rings; i++) self->heads[i] = spawn_ring(ctx, i, members, split);
    return plan_rings(self->rings, members, laps);
}

void workload_launch(tyd_ctx *ctx) {
    const layout *self = tyd_module_state(ctx);
    for (uint64_t i = 0; i < self->rings; i++) {
        send_integer(ctx, self->heads[i], OP_TOKEN, self->hops);
    }
}

static void free_layout(tyd_ctx *ctx, void *state) {
    free(((layout *)state)->heads);
}

static const tyd_actor_def member_actor = {
    .name = "member",
    .state_size = sizeof(member),
    .handlers =
        TYD_HANDLERS(INTEGER_HANDLER(OP_TOKEN, pass_token), INTEGER_HANDLER(OP_LINK, link_to)),
};

BENCH_MODULE(.name = "rings", .actors = TYD_ACTORS(&director_actor, &member_actor),
             .state_size = sizeof(layout), .on_stop = free_layout,
             .settings = TYD_SETTINGS(SIZE_SETTING("rings"), SIZE_SETTING("members"),
                                      SIZE_SETTING("laps"), DIRECTOR_SETTINGS,
                                      {.name = "placement"}));

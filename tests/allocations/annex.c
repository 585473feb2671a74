/* It has one of everything that a load must find room for. */
#include "annex.h"

#include <stdlib.h>

static tyd_status visit(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    return tyd_reply(ctx, msg, TYD_NO_BODY);
}

static tyd_status prepare(tyd_ctx *ctx) {
    void *data = malloc(1);
    tyd_status status = data ? tyd_module_share(ctx, data) : TYD_NO_MEMORY;
    if (status != TYD_OK) free(data);
    return status;
}

static tyd_status start(tyd_ctx *ctx, void *state) {
    return TYD_OK;
}

static tyd_status idle(tyd_job *job, tyd_bytes input) {
    return TYD_OK;
}

static const tyd_actor_def porter = {
    "porter", sizeof(int), .route = TYD_SERVICE, .on_start = start,
    .handlers = TYD_HANDLERS({OP_VISIT_ANNEX, .fn = visit, .name = "visit", .from_client = true})};

static const tyd_actor_def pass = {
    .extends = "player", .state_size = 100, .on_start = start, .start_awaits = true};

#define ANNEX(...)                                                                            \
    TYD_MODULE_DEF(.name = "annex", .opcodes = TYD_OPCODES({OP_VISIT_ANNEX, OP_VISIT_ANNEX}), \
                   .state_size = sizeof(int), .free_shared = free, __VA_ARGS__)

const tyd_module_def annex_module =
    ANNEX(.actors = TYD_ACTORS(&porter, &pass), .on_prepare = prepare,
          .exports = TYD_EXPORTS(TYD_WORK("idle", idle)),
          .settings = TYD_SETTINGS({"rooms", .kind = TYD_PATH}),
          .metrics = TYD_METRICS({.name = "visits"}));

const tyd_module_def bare_annex_module = ANNEX();

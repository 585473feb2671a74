/* The actor that runs a messaging workload in rounds, and checks and times each. */
#pragma once

#include <tickyard/cluster.h>

#include "actors/plan.h"
#include "modules/module.h"

/* Sent to the director, with a part of the round's checksum. */
enum { OP_REPORT = OP_FIRST };

/* With `measure=cpu` the figure is the CPU time of the parent process and all that it has started.
 */
#define DIRECTOR_SETTINGS                     \
    SIZE_SETTING("ms"), {                     \
        .name = "measure", .fallback = "time" \
    }

/* The module lists this actor and those settings, and defines the two functions below. */
extern const tyd_actor_def director_actor;

/* The name of an actor on a cluster's second node. See anchor.c. */
#define ANCHOR "anchor"

/* On the second node, if there is one. */
static inline tyd_actor spawn_away(tyd_ctx *ctx, uint64_t core, const char *type, tyd_bytes state) {
    if (!tyd_node_number(ctx)) return spawn_on(ctx, core, type, state);
    tyd_spawn_def def = {
        .type = type, .state = state, .place = TYD_BESIDE, .beside = tyd_find(ctx, ANCHOR)};
    tyd_actor actor;
    REQUIRE_OK(tyd_spawn(ctx, &def, &actor));
    REQUIRE(tyd_actor_node(actor) != tyd_node_number(ctx));
    return actor;
}

/* Both run in the director, so tyd_self is where reports go. */
round_plan workload_prepare(tyd_ctx *ctx);
void workload_launch(tyd_ctx *ctx);

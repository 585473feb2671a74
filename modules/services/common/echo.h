/* A node may die between a commit and its word of that to a client on another, which lives on. */
#pragma once

#include <tickyard/cluster.h>
#include <tickyard/persistent.h>

/* The name of the timer, and of the persistent actor's handler that says it again. */
#define ECHO "echo"

/* A node that is cut off has given up its keys by then, so the timer fires on a sound one. */
static inline tyd_status echo_later(tyd_ctx *ctx) {
    if (tyd_node_number(ctx) == 0) return TYD_OK;
    return tyd_durable_start(ctx, &(tyd_durable_def){ECHO, ECHO, .after = TYD_SEC(15)});
}

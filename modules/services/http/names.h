/* The module's own opcodes and metrics, and its ration of the log. */
#pragma once

#include <tickyard/tickyard.h>

#include "common/pace.h"

enum { OP_COLLECT = 890, OP_ARRIVED, OP_VISITED, OP_FIGURES };

enum {
    METRIC_FETCHES,
    METRIC_FETCHES_REFUSED,
    METRIC_FETCHES_FAILED,
    METRIC_FETCHES_OPEN,
    METRIC_FETCH_MS,
    METRIC_REQUESTS,
    METRIC_REQUESTS_UNAUTHORISED,
    METRIC_REQUESTS_FAILED,
    METRIC_REQUEST_MS,
    METRIC_CONNECTIONS,
    METRIC_CONNECTIONS_DROPPED,
};

/* Of a fetch and of a route's handler. The protocol's calls wait for longer. */
enum { TIMEOUT_MS_MAX = 120000 };

/* Each core's. They are apart, so that strangers can't crowd out the game's own failures. */
typedef struct {
    pace failures;
    pace strangers;
} log_rations;

static inline bool may_log(const tyd_ctx *ctx, bool is_for_stranger) {
    log_rations *rations = tyd_module_state(ctx);
    return pace_allows(is_for_stranger ? &rations->strangers : &rations->failures, ctx, TYD_SEC(1),
                       50);
}

/* The process that keeps the demo's cluster. It is apart from the demo's own, so that it can clear
 * up after that however it ends. */
#pragma once

#include "cli/config.h"

typedef struct {
    size_t node_count;
    const config *settings;
    const arguments *given;
} keeper_def;

/* Once all nodes are ready, it writes their addresses to `demo` as one message, with commas
 * between. It stops all when that socket closes. Returns an exit status. */
int keeper_run(const keeper_def *def, int demo);

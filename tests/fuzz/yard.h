/* A small server in the simulator. Most targets make one for each input, so that it runs alone. */
#pragma once

#include <tickyard/sim.h>

#include "fuzz.h"

enum { OP_ECHO = 100, ECHO_SIZE_MAX = 200, FRAME_BYTES = 300 };

#define PAGE_PATH "/page"

/* With the module that echoes and has a page, and then `first` and `second`, which may be NULL. The
 * caller starts it with yard_start, and destroys it. */
tyd_sim *yard_create(uint64_t seed, uint32_t cores, const tyd_module_def *first,
                     const tyd_module_def *second);
tyd_sim *yard_start(tyd_sim *sim);

/* Calls `errand` from a handler, and runs all else that happens at this instant. */
void yard_run(tyd_sim *sim, void (*errand)(tyd_ctx *ctx, void *user), void *user);

int64_t yard_metric(tyd_sim *sim, const char *name);

typedef struct {
    tyd_bytes heard; /* it lasts as long as the simulation */
    bool is_closed;
} conversation;

/* A new client writes `opening` and then `rest`, in pieces that `seed` chooses. */
conversation yard_talk(tyd_sim *sim, uint64_t seed, tyd_bytes opening, tyd_bytes rest);

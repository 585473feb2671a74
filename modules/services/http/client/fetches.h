/* The service's fetches that are open. It keeps each one's request, and so waits for none. */
#pragma once

#include "client/client.h"
#include "client/mocks.h"

typedef struct {
    struct http_client *client; /* NULL in the simulator, and once it has been stopped */
    http_mocks mocks;
    struct fetch *open; /* latest first */
    int64_t count;
    tyd_timer poll;
    tyd_time last_call; /* in a shutdown; else 0 */
} http_fetches;

tyd_status http_fetches_start(http_fetches *self, tyd_ctx *ctx);

/* For the handlers of Fetch and OP_COLLECT. */
tyd_status http_fetches_add(http_fetches *self, tyd_ctx *ctx, const Http__Request *request);
void http_fetches_collect(http_fetches *self, tyd_ctx *ctx);

/* The first answers those that are open. The second is for when nobody is left to answer. */
void http_fetches_stop(http_fetches *self, tyd_ctx *ctx);
void http_fetches_discard(http_fetches *self);

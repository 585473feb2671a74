/* What stands in for the network in the simulator. */
#pragma once

#include "client/fetch.h"

/* Zero has no answers. */
typedef struct {
    struct mock *latest;
    size_t count;
    http_buffer fetches; /* a packed Fetches */
    bool has_lost_some;
} http_mocks;

/* These two are for the handlers of MockFetch and TakeFetches. */
tyd_status http_mocks_add(http_mocks *self, tyd_ctx *ctx, const Http__Answer *answer);
tyd_status http_mocks_take_fetches(http_mocks *self, tyd_ctx *ctx, Http__Fetches *fetches);

/* Sets the fetch's outcome, and when that is due. */
void http_mocks_answer(http_mocks *self, struct fetch *fetch, Http__Request request);

void http_mocks_free(http_mocks *self);

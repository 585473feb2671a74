/* The thread that makes all fetches. It posts OP_COLLECT when some are done, if it can. */
#pragma once

#include "client/fetch.h"

struct http_client;

/* NULL after a line in the log. */
struct http_client *http_client_start(tyd_ctx *ctx);
void http_client_give(struct http_client *self, struct fetch *fetch);

/* All its fetches are done once this returns. NULL is allowed. */
void http_client_stop(struct http_client *self);

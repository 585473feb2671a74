/* Which sites' pages may open a WebSocket. */
#pragma once

#include "net/transport/listener.h"

struct allowed_origins {
    origin *listed; /* with none, it is the server's own */
    size_t count;
    bool allows_all;
};

/* TYD_INVALID, TYD_NO_MEMORY. Free it either way. */
tyd_status origins_configure(struct allowed_origins *self, const tyd_runtime_def *def,
                             tyd_error *error);
void origins_free(struct allowed_origins *self);

/* By the values of a request's Origin and Host. */
bool origins_allow(const struct allowed_origins *self, const struct listener *listener,
                   tyd_bytes origin_text, tyd_bytes host);

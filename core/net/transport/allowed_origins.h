/* Which sites' pages may open a WebSocket. */
#pragma once

#include "net/transport/listener.h"

typedef bool address_test(const char *address, const void *wanted);

struct allowed_origins {
    origin *listed; /* with none, it is the server's own, and its cluster's */
    size_t count;
    bool allows_all;

    /* Whether any node advertises an address that matches. NULL outside a cluster. */
    bool (*has_node_at)(void *cluster, address_test *matches, const void *wanted);
    void *cluster;
};

/* TYD_INVALID, TYD_NO_MEMORY. Free it either way. */
tyd_status origins_configure(struct allowed_origins *self, const tyd_runtime_def *def,
                             tyd_error *error);
void origins_free(struct allowed_origins *self);

/* By the values of a request's Origin and Host. */
bool origins_allow(const struct allowed_origins *self, const struct listener *listener,
                   tyd_bytes origin_text, tyd_bytes host);

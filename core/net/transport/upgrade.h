/* The HTTP request that a connection may begin with: for a WebSocket, or for a module's page. */
#pragma once

#include "catalog/catalog.h"
#include "net/transport/allowed_origins.h"

enum { UPGRADE_REQUEST_MAX = 16 << 10, UPGRADE_HEAD_SIZE = 512 };

typedef struct {
    bool is_upgraded;
    const char *fault; /* for the log, if it is refused; static */
    char head[UPGRADE_HEAD_SIZE];
    tyd_bytes content;
} upgrade_answer;

/* Whether a connection's first bytes may be a method. As a frame's length, each would be far past
 * any limit. */
bool upgrade_may_begin(tyd_bytes start);

/* Reads a request from the start of `bytes`, and returns its size, or 0 if more must come. */
size_t upgrade_read(tyd_bytes bytes, const struct allowed_origins *origins,
                    const struct listener *listener, const struct catalog *catalog,
                    upgrade_answer *answer);

/* For one that has come to a port that speaks TLS. */
void upgrade_refuse_plain(upgrade_answer *answer);

/* TYD_LIMIT if one is over `output_bytes`, since each connection that asks for it gets a copy. */
tyd_status upgrade_check_pages(const struct catalog *catalog, const tyd_limits *limits,
                               tyd_error *error);

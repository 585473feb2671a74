/* The PROXY protocol, with which a proxy names the client that a connection is for. */
#pragma once

#include "base/endpoint.h"

enum { PROXY_HEADER_MAX = 4096 };

bool proxy_may_begin(tyd_bytes start);

/* Reads a header of version 1 or 2 from the start of `bytes`, which are not empty. `*size` is its
 * size, or stays as it is if more must come. `*peer` stays too if the header names nobody, as in a
 * health check. False if it is not valid. */
bool proxy_read(tyd_bytes bytes, endpoint *peer, size_t *size);

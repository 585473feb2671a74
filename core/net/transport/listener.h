/* Opens the socket that clients connect to. */
#pragma once

#include "base/endpoint.h"

/* Fills in the port of `address` if it was 0. "[::]" takes IPv4 too. TYD_FAILED. */
tyd_status listener_open(endpoint *address, int *listener, tyd_error *error);

/* The clients that the file limit leaves room for, with some files kept back for the rest. */
uint64_t listener_capacity(uint32_t cores);

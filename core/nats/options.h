/* Sets libnats up: the library, and its options for one server. */
#pragma once

#include <nats/nats.h>

#include "cluster/carrier.h"
#include "nats/servers.h"

enum { WRITE_TIMEOUT_MS = 900 };

/* Reads the files afresh, so that a new connection takes up renewed ones. NULL after an error. */
natsOptions *options_create(const carrier_def *def, const nats_server *server, tyd_error *error);

/* Why this thread's last call of libnats failed. It lasts until the next. */
const char *options_last_error(natsStatus status);

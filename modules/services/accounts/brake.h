/* How often one address may try a password or a ticket, or make an account, on one node. */
#pragma once

#include <tickyard/tickyard.h>

/* Awaits, and counts one try. TOO_MANY_TRIES. Loopback has no limit. */
tyd_status brake_allow(tyd_ctx *ctx, const tyd_client_info *client);

extern const tyd_actor_def brake_actor;

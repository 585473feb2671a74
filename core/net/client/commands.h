/* What game code has done to a client, carried out on the client's core. */
#pragma once

#include "net/client/client.h"

/* The shard's client_door. */
tyd_status client_commands_receive(void *context, struct envelope *envelope);

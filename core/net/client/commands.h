/* What game code has done to a client, carried out on the client's core. */
#pragma once

#include "net/client/state.h"

/* Takes an envelope of any kind that is for a client, unless it returns an error. */
tyd_status client_commands_receive(struct shard *shard, struct envelope *envelope);

/* Takes a KIND_LOGIN that is undone before it has gone. */
void client_login_discard(struct shard *shard, struct envelope *order);

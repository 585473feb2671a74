/* The actors of types that have `starts_at_login`. */
#pragma once

#include "net/client/state.h"

/* Gives a client a new one of each type. */
void login_actors_start(struct gateway *gateway, struct client *client);

/* After a load or a reload, gives those who had logged in before it the ones that it has added. It
 * takes a slice of the clients in each step. */
void login_actors_catch_up(struct shard *shard);
tyd_time login_actors_deadline(struct shard *shard);

/* Where a client's frames go. */
#pragma once

#include "net/client/state.h"

/* Sends a frame to its actor, or answers it. False if it should be offered again after actors have
 * run. */
bool routes_take_frame(struct gateway *gateway, struct client *client, frame_header header,
                       const char *body);

/* TYD_NO_MEMORY. */
/* `condition` is empty, or the id that it must be bound to now. */
tyd_status routes_bind(struct gateway *gateway, struct client *client, uint16_t type,
                       uint64_t actor, tyd_bytes condition);

/* The client is leaving: its own actors stop once they have handled what it sent. */
void routes_forget(struct gateway *gateway, struct client *client);

/* Makes its own actor of a type. The errors of tyd_spawn. */
tyd_status routes_spawn(struct gateway *gateway, struct client *client,
                        const struct actor_type *type);

/* Keeps a bound actor in memory for a while, in case it is on another node. Any id is allowed. */
void routes_hold(struct shard *shard, uint64_t actor);

/* Has its own actor of a type stop, if it has one, after the messages that are waiting. */
void routes_retire(struct shard *shard, const struct client *client, const struct actor_type *type);

/* Groups of clients. Each core keeps its own members, and a broadcast crosses to it once. */
#pragma once

#include "net/client/state.h"

/* Each is for an envelope of its kind. `client` may be NULL for the first. */
tyd_status groups_join(struct gateway *gateway, struct client *client,
                       const struct envelope *order);
void groups_leave(struct gateway *gateway, struct client *client, const struct envelope *order);
void groups_broadcast(struct gateway *gateway, const struct envelope *order);

void groups_leave_all(struct gateway *gateway, struct client *client);

/* Dispatches a KIND_JOIN. */
void groups_send_join(struct shard *shard, struct envelope *order);

/* TYD_LIMIT, TYD_NO_MEMORY. */
tyd_status groups_add_member(struct gateway *gateway, struct client *client, tyd_topic group);

/* Where a client's frames go, and how actors' answers come back. */
#pragma once

#include "net/client.h"

/* Sends a frame to its actor, or answers it. False if it should be offered again after actors have
 * run. */
bool routes_take_frame(struct gateway *gateway, struct client *client, frame_header header,
                       const char *body);

/* The shard's client_door. */
tyd_status routes_take_envelope(void *context, struct envelope *envelope);

/* The client is leaving: its own actors stop once they have handled what it sent. */
void routes_forget(struct gateway *gateway, struct client *client);

/* Cuts a client's bytes into frames, as fast as its credit allows. */
#pragma once

#include "net/client.h"

/* Takes bytes that have just been read. */
void input_receive(struct gateway *gateway, struct client *client, tyd_bytes bytes);

/* Goes on with the frames that had to wait, now that actors have run. */
void input_resume(struct gateway *gateway, struct client *client);

/* The counter of the limit that pauses this client, or NULL. */
counter *input_limit_reached(struct gateway *gateway, const struct client *client);

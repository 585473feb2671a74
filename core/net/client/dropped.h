/* Clients that have lost their connection, and may resume. They make way for those who are here. */
#pragma once

#include "net/client/state.h"

/* False if its address has too many already. */
bool dropped_add(struct gateway *gateway, struct client *client);

/* For one that resumes or ends. */
void dropped_remove(struct gateway *gateway, struct client *client);

/* After a dropped client's frames have changed. It ends nobody before the step does. */
void dropped_recount(struct gateway *gateway, struct session *session);

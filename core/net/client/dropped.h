/* Clients that have lost their connection, and may resume. They make way for those who are here. */
#pragma once

#include "net/client/session.h"

/* False if its address has too many already. */
bool dropped_add(struct gateway *gateway, struct client *client);

/* For one that resumes or ends. */
void dropped_remove(struct gateway *gateway, struct client *client);

/* After a dropped client's frames have changed. It ends nobody before the step does. */
void dropped_recount(struct gateway *gateway, struct session *session);

/* While there are more clients than the limit, ends those of this core that dropped first. If it
 * `may_ask`, another core is asked to end the rest. */
void dropped_make_room(struct gateway *gateway, bool may_ask);

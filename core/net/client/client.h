/* What game code knows as a client. If it has a session, it can outlast its connection. */
#pragma once

#include "net/client/state.h"

/* It takes the session, which may be NULL. False if it has had to abort the connection. */
bool client_create(struct gateway *gateway, struct connection *connection, struct session *session);

/* The same for one that is on its way from another node, and will resume. NULL if there is no room.
 */
struct client *client_create_absent(struct gateway *gateway, struct session *session,
                                    struct client_slot slot);

/* Gives it a new connection, in place of any that it has. Ask slot_can_succeed first. */
void client_reconnect(struct gateway *gateway, struct client *client,
                      struct connection *connection);

/* Its connection is being closed, so it is away, or ends. */
void client_lose_connection(struct gateway *gateway, struct client *client);

/* It takes over `login`, which is NULL, or is from malloc and has been claimed for it. */
void client_log_in(struct gateway *gateway, struct client *client, struct login *login);
bool client_has_account(const struct client *client, const struct login *login);

/* `why` is for the goodbye. */
void client_end(struct gateway *gateway, struct client *client, tyd_parting parting,
                tyd_status why);

void client_return_credit(struct gateway *gateway, struct client *client, uint32_t credit);

void client_free_parts(struct gateway *gateway, struct client *client);

tyd_client_info client_info(const struct gateway *gateway, const struct client *client);

/* While there are more clients than the limit, ends those of this core that dropped first. If it
 * `may_ask`, another core is asked to end the rest. */
void clients_make_room(struct gateway *gateway, bool may_ask);

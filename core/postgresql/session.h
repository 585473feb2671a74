/* What each new connection does before it is used. After false it is of no use. */
#pragma once

#include "postgresql/connection.h"

/* For all that an opening does. */
#define PG_TIME_TO_OPEN TYD_SEC(8)

/* Connects, under a name for pg_stat_activity. The server ends a transaction that stalls for
 * `timeout`, unless that is 0. */
bool pg_session_begin(pg_connection *connection, const char *name, tyd_duration timeout);

/* Refuses a server that takes no writes, or might lose them. */
bool pg_session_check_writes(pg_connection *connection);

/* Takes the store for this session alone, or shares it with other nodes'. If it `waits`, a server
 * that has just been killed has time to let go. */
bool pg_session_lock(pg_connection *connection, bool is_alone, bool waits);

/* With the store locked for itself alone. Nodes that have lost their connections may be back. */
bool pg_session_check_leases(pg_connection *connection, tyd_duration timeout);

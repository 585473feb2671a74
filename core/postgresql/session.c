/* A session's settings, and its claim to the store. */
#include "postgresql/session.h"

#include <limits.h>
#include <stdio.h>

#include "base/retry_in_use.h"
#include "postgresql/tables.h"

enum { OLDEST_RELEASE = 15, PER_RELEASE = 10000 };

/* Every statement goes by the primary key, whatever the statistics of a young table suggest. The
 * keepalives free the locks of a client whose machine has gone. */
static const char settings[] =
    "SET search_path = pg_catalog; SET client_min_messages = error;"
    "SET default_transaction_isolation = 'read committed';"
    "SET statement_timeout = 0; SET lock_timeout = 0; SET idle_session_timeout = 0;"
    "SET tcp_keepalives_idle = 5; SET tcp_keepalives_interval = 1; SET tcp_keepalives_count = 5;"
    "SET jit = off; SET max_parallel_workers_per_gather = 0;"
    "SET plan_cache_mode = force_generic_plan; SET enable_seqscan = off;"
    "SET enable_bitmapscan = off; SET enable_hashjoin = off; SET enable_mergejoin = off;"
    "SET enable_material = off; SET enable_memoize = off;"
    "SELECT set_config('synchronous_commit', 'on', false)"
    " WHERE current_setting('synchronous_commit') <> 'remote_apply'";

bool pg_session_begin(pg_connection *connection, const char *name, tyd_duration timeout) {
    if (!pg_connect(connection)) return false;
    int release = PQserverVersion(connection->link) / PER_RELEASE;
    if (release < OLDEST_RELEASE)
        return pg_refuse(connection, "runs PostgreSQL %d, and the store needs %d or later", release,
                         OLDEST_RELEASE);
    /* The second timeout is for a client that stalls while it is being sent rows. */
    int milliseconds = (int)MIN((timeout + TYD_MS(1) - 1) / TYD_MS(1), INT_MAX);
    char sql[sizeof settings + 256];
    snprintf(sql, sizeof sql,
             "SET idle_in_transaction_session_timeout = %d; SET tcp_user_timeout = %d;"
             "SET application_name = 'tickyard %s'; %s",
             milliseconds, milliseconds, name, settings);
    return pg_run(connection, sql);
}

bool pg_session_check_writes(pg_connection *connection) {
    static const char sql[] = "SELECT current_setting('fsync')::boolean,"
                              " current_setting('transaction_read_only')::boolean";
    if (!pg_query(connection, sql, NULL, 0)) return false;
    if (!pg_number_at(connection->result, 0, 0))
        return pg_refuse(connection, "has fsync off, so a loss of power could undo what has been "
                                     "acknowledged; turn it on");
    return !pg_number_at(connection->result, 0, 1) ||
           pg_refuse(connection, "is read-only, as a standby is; name the primary server");
}

static bool refuse_for_nodes(pg_connection *connection) {
    return pg_refuse(connection,
                     "is in use by a cluster's nodes; stop them, or join them with --nats");
}

bool pg_session_lock(pg_connection *connection, bool is_alone, bool waits) {
    enum { FREE, OF_NODES, OF_A_SERVER };
    static const char alone[] = "SELECT CASE WHEN pg_try_advisory_lock(" PG_LOCK_TO_USE ") THEN 0"
                                " WHEN pg_try_advisory_xact_lock_shared(" PG_LOCK_TO_USE ") THEN 1"
                                " ELSE 2 END";
    static const char shared[] =
        "SELECT CASE WHEN pg_try_advisory_lock_shared(" PG_LOCK_TO_USE ") THEN 0 ELSE 2 END";
    for (int tries = 0; pg_query(connection, is_alone ? alone : shared, NULL, 0);) {
        uint64_t holder = pg_number_at(connection->result, 0, 0);
        if (holder == FREE) return true;
        if (waits && retry_in_use(&tries)) continue;
        if (holder == OF_NODES) return refuse_for_nodes(connection);
        return pg_refuse(connection, "is in use by another server, which has it alone, or by a "
                                     "copy; stop that, or choose another database");
    }
    return false;
}

bool pg_session_check_leases(pg_connection *connection, tyd_duration timeout) {
    static const char sql[] = "SELECT count(*) FROM tickyard.leases WHERE clock_timestamp() -"
                              " renewed_at < greatest(timeout, $1::bigint * interval '1 us')";
    return PG_QUERY(connection, sql, PG_NUMBER(timeout / TYD_US(1))) &&
           (pg_number_at(connection->result, 0, 0) == 0 || refuse_for_nodes(connection));
}

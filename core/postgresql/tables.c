/* Makes the tables and functions, and tells a store from any other database. */
#include "postgresql/tables.h"

#define FORMAT 1
#define DIGITS_OF(number) #number
#define TEXT_OF(number) DIGITS_OF(number)

/* The room in each page lets a new row stay beside the old, so the index need not change. Leases
 * are apart from writers, so that a renewal never waits for a commit. */
static const char tables[] =
    "CREATE TABLE tickyard.store_format (format integer NOT NULL);"
    "INSERT INTO tickyard.store_format VALUES (" TEXT_OF(
        FORMAT) ");"
                "CREATE TABLE tickyard.entries (version bigint NOT NULL, checksum integer NOT NULL,"
                " space smallint NOT NULL, key bytea NOT NULL, value bytea NOT NULL, PRIMARY KEY "
                "(space, key))"
                " WITH (fillfactor = 50);"
                "ALTER TABLE tickyard.entries ALTER key SET STORAGE MAIN, ALTER value SET STORAGE "
                "EXTERNAL;"
                "CREATE TABLE tickyard.view (version bigint NOT NULL, era bigint NOT NULL,"
                " last_version bigint NOT NULL, bytes bytea NOT NULL);"
                "INSERT INTO tickyard.view VALUES (0, 0, 0, '');"
                "CREATE TABLE tickyard.writers (run bigint PRIMARY KEY, connection bigint NOT NULL,"
                " last_commit bigint NOT NULL, last_version bigint NOT NULL, era bigint NOT NULL)"
                " WITH (fillfactor = 10);"
                "CREATE TABLE tickyard.leases (run bigint PRIMARY KEY, renewed_at timestamptz NOT "
                "NULL,"
                " timeout interval NOT NULL, card bytea NOT NULL) WITH (fillfactor = 10)";

/* A writer whose row has gone, or has passed to another connection, can change nothing. The row
 * stays locked until the commit is over, so whoever takes it away waits for that. */
#define FENCE "IF NOT FOUND THEN RAISE 'fenced' USING ERRCODE = '" PG_FENCED "'; END IF;"

/* A change with a NULL value erases its entry. */
static const char commit_changes[] =
    "CREATE FUNCTION tickyard.commit_changes(own_run bigint, own_connection bigint, number bigint,"
    " own_version bigint, known_era bigint, has_keys bigint, spaces smallint[], keys bytea[],"
    " versions bigint[], checksums integer[], new_values bytea[]) RETURNS void AS $$\n"
    "DECLARE present_era bigint;\n"
    "BEGIN\n"
    " IF has_keys <> 0 THEN PERFORM pg_advisory_xact_lock(" PG_LOCK_OF_KEYS "); END IF;\n"
    " UPDATE tickyard.writers"
    " SET last_commit = number, last_version = greatest(last_version, own_version)"
    " WHERE run = own_run AND connection = own_connection RETURNING era INTO present_era;\n"
    " " FENCE "\n"
    " IF present_era <> known_era THEN"
    " RAISE 'the era has changed' USING ERRCODE = '" PG_OTHER_ERA "', DETAIL = present_era;"
    " END IF;\n"
    " MERGE INTO tickyard.entries stored USING (SELECT unnest(spaces) AS space, unnest(keys) AS "
    "key,"
    " unnest(versions) AS version, unnest(checksums) AS checksum, unnest(new_values) AS value)"
    " given ON stored.space = given.space AND stored.key = given.key\n"
    " WHEN MATCHED AND given.value IS NULL THEN DELETE\n"
    " WHEN MATCHED THEN UPDATE"
    " SET version = given.version, checksum = given.checksum, value = given.value\n"
    " WHEN NOT MATCHED AND given.value IS NOT NULL THEN INSERT"
    " VALUES (given.version, given.checksum, given.space, given.key, given.value);\n"
    "END $$ LANGUAGE plpgsql";

/* Durations are in microseconds. A node's admission fences a lone server that has lost its
 * connection, and so its lock. A removed run that still holds its row after `lock_timeout` has
 * stalled in the middle of a message, where no timeout of the server's applies. */
static const char change_view[] =
    "CREATE FUNCTION tickyard.change_view(expected bigint, new_version bigint, new_bytes bytea,"
    " new_era bigint, admits bigint, removed bigint[], least_age bigint, own_timeout bigint)"
    " RETURNS void AS $$\n"
    "DECLARE youngest timestamptz; greatest_version bigint;\n"
    "BEGIN\n"
    " UPDATE tickyard.view SET version = new_version, era = new_era, bytes = new_bytes"
    " WHERE version = expected;\n"
    " IF NOT FOUND THEN RAISE 'the view has changed' USING ERRCODE = '" PG_CONFLICT "'; END IF;\n"
    " WITH gone AS (DELETE FROM tickyard.leases WHERE run = ANY (removed) RETURNING renewed_at)"
    " SELECT max(renewed_at) INTO youngest FROM gone;\n"
    " IF least_age > 0 AND clock_timestamp() - youngest < least_age * interval '1 us' THEN"
    " RAISE 'a lease is too young' USING ERRCODE = '" PG_CONFLICT "'; END IF;\n"
    " BEGIN\n"
    "  WITH gone AS (DELETE FROM tickyard.writers WHERE run = ANY (removed || 0::bigint)"
    " RETURNING last_version) SELECT max(last_version) INTO greatest_version FROM gone;\n"
    " EXCEPTION WHEN lock_not_available THEN\n"
    "  PERFORM pg_terminate_backend(pid) FROM pg_stat_activity, unnest(removed) AS each_run"
    " WHERE datname = current_database()"
    " AND starts_with(application_name, 'tickyard run ' || each_run || ' ');\n"
    "  RAISE;\n"
    " END;\n"
    " UPDATE tickyard.view SET last_version = greatest_version"
    " WHERE last_version < greatest_version;\n"
    " UPDATE tickyard.writers SET era = new_era WHERE era <> new_era;\n"
    " IF admits <> 0 THEN\n"
    "  INSERT INTO tickyard.writers VALUES (new_version, 0, 0, 0, new_era);\n"
    "  INSERT INTO tickyard.leases"
    " VALUES (new_version, clock_timestamp(), own_timeout * interval '1 us', '');\n"
    " END IF;\n"
    "END $$ LANGUAGE plpgsql";

/* What an extension has brought is nobody's data. */
static const char survey[] =
    "WITH relations AS (SELECT nspname, relname FROM pg_class"
    " JOIN pg_namespace ON pg_namespace.oid = relnamespace WHERE relkind IN ('r', 'p', 'v', 'm', "
    "'f')"
    " AND nspname <> 'information_schema' AND NOT starts_with(nspname, 'pg_') AND NOT EXISTS"
    " (SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = pg_class.oid"
    " AND deptype = 'e'))"
    " SELECT EXISTS (SELECT FROM pg_namespace WHERE nspname = 'tickyard'),"
    " EXISTS (SELECT FROM relations WHERE nspname = 'tickyard' AND relname = 'store_format'),"
    " (SELECT min(nspname || '.' || relname) FROM relations WHERE nspname = 'tickyard'),"
    " (SELECT min(nspname || '.' || relname) FROM relations)";

typedef enum { FOUND_NOTHING, FOUND_EMPTY_SCHEMA, FOUND_STORE } finding;

static bool check_format(pg_connection *connection) {
    if (!pg_query(connection, "SELECT max(format) FROM tickyard.store_format", NULL, 0))
        return false;
    unsigned long long format = pg_number_at(connection->result, 0, 0);
    if (format > FORMAT)
        return pg_refuse(connection,
                         "has format %llu, and this release reads format %d; run a later release",
                         format, FORMAT);
    return format == FORMAT || pg_refuse(connection, "is damaged in tickyard.store_format; restore "
                                                     "it from a backup");
}

static bool look(pg_connection *connection, finding *found) {
    enum { HAS_SCHEMA, HAS_FORMAT, TABLE_IN_SCHEMA, ANY_TABLE };
    if (!pg_query(connection, survey, NULL, 0)) return false;
    const PGresult *row = connection->result;
    if (pg_number_at(row, 0, HAS_FORMAT)) {
        *found = FOUND_STORE;
        return check_format(connection);
    }
    bool has_schema = pg_number_at(row, 0, HAS_SCHEMA);
    *found = has_schema ? FOUND_EMPTY_SCHEMA : FOUND_NOTHING;
    int foreign = has_schema ? TABLE_IN_SCHEMA : ANY_TABLE;
    return PQgetisnull(row, 0, foreign) ||
           pg_refuse(connection,
                     "is not Tickyard's store, and has the table %s; choose an empty one%s",
                     PQgetvalue(row, 0, foreign),
                     has_schema ? "" : ", or make an empty schema \"tickyard\" in this one");
}

bool pg_tables_find(pg_connection *connection, bool *are_there) {
    finding found = FOUND_NOTHING;
    bool is_sound = look(connection, &found);
    *are_there = found == FOUND_STORE;
    return is_sound;
}

/* Of several that start at once, one makes them, and the others wait and look again. */
bool pg_tables_make_if_missing(pg_connection *connection) {
    finding found;
    if (!look(connection, &found)) return false;
    if (found == FOUND_STORE) return true;
    if (!pg_run(connection, "BEGIN; SELECT pg_advisory_xact_lock(" PG_LOCK_TO_SET_UP ")") ||
        !look(connection, &found))
        return false;
    if (found == FOUND_NOTHING && !pg_run(connection, "CREATE SCHEMA tickyard")) return false;
    if (found != FOUND_STORE &&
        !(pg_run(connection, tables) && pg_run(connection, commit_changes) &&
          pg_run(connection, change_view)))
        return false;
    return pg_run(connection, "COMMIT");
}

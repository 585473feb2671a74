/* Claims the row, moves it from one connection to the next, and sends changes past it. */
#include "postgresql/writer.h"

#include <inttypes.h>
#include <stdio.h>

#include "postgresql/array.h"
#include "postgresql/session.h"
#include "postgresql/tables.h"
#include "store/checksum.h"

/* What a large commit is given beside the usual. */
#define TIME_PER_BYTE TYD_US(2)

bool pg_writer_refuse(pg_writer *self) {
    self->backend->is_fenced = true;
    return pg_refuse(self->connection, "takes no more from this %s; restart it",
                     self->run ? "node, which has been removed from its cluster"
                               : "server, since another has taken its place");
}

/* The schema's change_view knows the name's start. */
static bool begin_session(pg_writer *self) {
    char name[sizeof "run 18446744073709551615 ffffffffffffffff"];
    snprintf(name, sizeof name, "run %" PRIu64 " %" PRIx64, self->run, self->first_number);
    return pg_session_begin(self->connection, name, self->timeout) &&
           pg_session_check_writes(self->connection);
}

/* With the store locked, no node has a session. Those that come back find their rows gone. */
static bool replace_all_writers(pg_writer *self) {
    static const char sql[] =
        "WITH gone AS (DELETE FROM tickyard.writers WHERE run <> 0 RETURNING last_version),"
        " ended AS (DELETE FROM tickyard.leases),"
        " kept AS (UPDATE tickyard.view"
        " SET last_version = greatest(last_version, (SELECT max(last_version) FROM gone)))"
        " INSERT INTO tickyard.writers SELECT 0, 0, 0, 0, era FROM tickyard.view"
        " ON CONFLICT DO NOTHING";
    return pg_session_check_leases(self->connection, self->timeout) &&
           pg_query(self->connection, sql, NULL, 0);
}

bool pg_writer_open(pg_writer *self) {
    static const char claim[] =
        "UPDATE tickyard.writers SET connection = $2::bigint, last_commit = 0 FROM tickyard.view"
        " WHERE run = $1::bigint RETURNING writers.era, greatest(view.version, " PG_LAST_VERSION
        ")";
    pg_connection *connection = self->connection;
    self->number = self->first_number;
    if (!begin_session(self) || !pg_tables_make_if_missing(connection) ||
        !pg_session_lock(connection, self->run == 0, true) ||
        (self->run == 0 && !replace_all_writers(self)) ||
        !PG_QUERY(connection, claim, PG_NUMBER(self->run), PG_NUMBER(self->number)))
        return false;
    if (PQntuples(connection->result) == 0) return pg_writer_refuse(self);
    self->backend->era = pg_number_at(connection->result, 0, 0);
    self->backend->last_version = pg_number_at(connection->result, 0, 1);
    return true;
}

/* The server may not know that an earlier session's client has gone, and keep its locks. An
 * earlier try at this may have raised the number unheard, or may still be on its way. */
static bool move_row(pg_writer *self) {
    static const char end_earlier[] =
        "SELECT pg_terminate_backend(pid, 1000) FROM pg_stat_activity"
        " WHERE application_name = current_setting('application_name') AND pid <> pg_backend_pid()";
    static const char move[] =
        "UPDATE tickyard.writers SET connection = $3::bigint WHERE run = $1::bigint"
        " AND connection BETWEEN $2::bigint AND $3 RETURNING last_commit";
    pg_connection *connection = self->connection;
    self->number++;
    if (!pg_query(connection, end_earlier, NULL, 0) ||
        !PG_QUERY(connection, move, PG_NUMBER(self->run), PG_NUMBER(self->first_number),
                  PG_NUMBER(self->number)))
        return false;
    if (PQntuples(connection->result) == 0) return pg_writer_refuse(self);
    uint64_t stored = pg_number_at(connection->result, 0, 0);
    if (stored < self->last_committed) {
        self->backend->is_fenced = true;
        return pg_refuse(connection, "has lost commits that it had confirmed, as after a failover "
                                     "to a standby that was behind; restart this server");
    }
    self->last_committed = stored;
    return true;
}

bool pg_writer_reconnect(pg_writer *self) {
    if (begin_session(self) && move_row(self) &&
        pg_session_lock(self->connection, self->run == 0, false))
        return true;
    pg_disconnect(self->connection);
    return false;
}

enum { SPACES, KEYS, VERSIONS, CHECKSUMS, VALUES, COLUMNS };

/* The caller frees them. False if memory runs out. */
static bool fill_columns(tyd_writer columns[COLUMNS], const pg_row *changes, size_t count) {
    size_t key_bytes = 0, value_bytes = 0;
    for (size_t i = 0; i < count; i++) {
        key_bytes += changes[i].entry.key.size;
        value_bytes += changes[i].entry.value.size;
    }
    columns[SPACES] = pg_array_of(PG_SMALLINT, count, count * sizeof(int16_t));
    columns[KEYS] = pg_array_of(PG_BYTEA, count, key_bytes);
    columns[VERSIONS] = pg_array_of(PG_BIGINT, count, count * sizeof(int64_t));
    columns[CHECKSUMS] = pg_array_of(PG_INTEGER, count, count * sizeof(int32_t));
    columns[VALUES] = pg_array_of(PG_BYTEA, count, value_bytes);
    for (const pg_row *each = changes; each < changes + count; each++) {
        pg_array_add_number(&columns[SPACES], each->space, sizeof(int16_t));
        pg_array_add_bytes(&columns[KEYS], each->entry.key);
        pg_array_add_number(&columns[VERSIONS], each->entry.version, sizeof(int64_t));
        pg_array_add_number(&columns[CHECKSUMS], checksum_of_entry(each->space, &each->entry),
                            sizeof(int32_t));
        each->state == ROW_PUT ? pg_array_add_bytes(&columns[VALUES], each->entry.value)
                               : pg_array_add_null(&columns[VALUES]);
    }
    for (size_t i = 0; i < COLUMNS; i++) {
        if (!columns[i].data) return false;
    }
    return true;
}

static bool send_columns(pg_writer *self, const tyd_writer columns[COLUMNS], bool has_keys) {
    static const char sql[] =
        "SELECT tickyard.commit_changes($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)";
    pg_connection *connection = self->connection;
    self->last_sent++;
    if (PG_QUERY(connection, sql, PG_NUMBER(self->run), PG_NUMBER(self->number),
                 PG_NUMBER(self->last_sent), PG_NUMBER(self->backend->last_version),
                 PG_NUMBER(self->backend->era), PG_NUMBER(has_keys), tyd_written(&columns[SPACES]),
                 tyd_written(&columns[KEYS]), tyd_written(&columns[VERSIONS]),
                 tyd_written(&columns[CHECKSUMS]), tyd_written(&columns[VALUES])))
        return true;
    if (pg_has_raised(connection, PG_OTHER_ERA))
        self->backend->era =
            strtoull(PQresultErrorField(connection->result, PG_DIAG_MESSAGE_DETAIL), NULL, 10);
    return pg_has_raised(connection, PG_FENCED) && pg_writer_refuse(self);
}

/* In the order of their keys, neighbours share the pages that the server looks at. */
bool pg_writer_send(pg_writer *self, const pg_rows *rows, tyd_duration patience) {
    size_t count;
    pg_row *changes = pg_rows_sort_changes(rows, NULL, &count);
    tyd_writer columns[COLUMNS] = {0};
    bool has_memory = changes && fill_columns(columns, changes, count), has_keys = false;
    for (size_t i = 0; has_memory && i < count; i++) has_keys |= space_is_shared(changes[i].space);
    free(changes);
    pg_allow(self->connection, patience + (tyd_duration)rows->bytes * TIME_PER_BYTE);
    bool is_done =
        has_memory ? send_columns(self, columns, has_keys) : pg_lack_memory(self->connection);
    for (size_t i = 0; i < COLUMNS; i++) free(columns[i].data);
    return is_done;
}

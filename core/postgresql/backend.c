/* The back end's calls. Changes wait in memory, so the server has a transaction open only for what
 * has read shared keys, or scans. */
#include "postgresql/backend.h"

#include <stdlib.h>
#include <sys/random.h>

#include "common/error.h"
#include "postgresql/reads.h"
#include "postgresql/session.h"
#include "postgresql/tables.h"
#include "postgresql/writer.h"

/* What a statement is given, beside the time that a stalled node may hold it up for. */
#define TIME_TO_ANSWER TYD_SEC(3)
#define TIME_TO_RECONNECT TYD_SEC(3)

/* After a failure to connect, so that the requests that have piled up don't each wait for one. */
#define RECONNECT_PAUSE TYD_MS(250)

#define BEGIN_SNAPSHOT "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"

struct pg_backend {
    struct backend backend;
    pg_connection connection;
    pg_writer writer;
    pg_reader reader;
    pg_rows rows;
    tyd_time reconnect_at;
    bool only_reads;
    bool has_tables;
    bool writes;   /* in this transaction */
    bool is_begun; /* on the server. If it writes, it has the lock of keys */
};

static struct pg_backend *self_of(struct backend *backend) {
    return CONTAINER_OF(backend, struct pg_backend, backend);
}

static bool run(struct pg_backend *self, const char *statements) {
    pg_allow(&self->connection, self->reader.patience);
    return pg_run(&self->connection, statements);
}

/* Where it does not try, the last fault stands. */
static bool reconnect(struct pg_backend *self) {
    if (self->backend.is_fenced || clock_monotonic() < self->reconnect_at) return false;
    pg_allow(&self->connection, TIME_TO_RECONNECT);
    if (pg_writer_reconnect(&self->writer)) return true;
    self->reconnect_at = clock_monotonic() + RECONNECT_PAUSE;
    return false;
}

static bool begin(struct backend *backend, bool writes) {
    struct pg_backend *self = self_of(backend);
    self->writes = writes;
    if (self->only_reads && writes) return pg_refuse(&self->connection, "is open only for reading");
    if (self->only_reads) return self->connection.link != NULL; /* another would see a later time */
    return !backend->is_fenced && (pg_is_connected(&self->connection) || reconnect(self));
}

/* What a write has read of the shared keys must stay so, and a scan's pages must agree. */
static bool prepare_to_read(struct pg_backend *self, key_space space, bool is_scan) {
    if (self->is_begun || !(self->writes ? space_is_shared(space) : is_scan)) return true;
    self->is_begun = true;
    return run(self, self->writes ? "BEGIN; SELECT pg_advisory_xact_lock(" PG_LOCK_OF_KEYS ")"
                                  : BEGIN_SNAPSHOT);
}

/* Without memory for it, the entry is read alone. */
static void expect(struct backend *backend, key_space space, tyd_bytes key) {
    pg_rows *rows = &self_of(backend)->rows;
    if (!pg_rows_find(rows, space, key))
        pg_rows_set(rows, space, &(tyd_entry){.key = key}, ROW_WANTED);
}

static bool get(struct backend *backend, key_space space, tyd_bytes key, entry_visitor *visit,
                void *context) {
    struct pg_backend *self = self_of(backend);
    if (!self->has_tables) return true;
    const pg_row *row = pg_rows_find(&self->rows, space, key);
    return prepare_to_read(self, space, false) &&
           (!row || row->state != ROW_WANTED || pg_read_wanted(&self->reader, row)) &&
           pg_read_one(&self->reader, space, key, visit, context);
}

static bool scan(struct backend *backend, key_range range, entry_visitor *visit, void *context) {
    struct pg_backend *self = self_of(backend);
    return !self->has_tables || (prepare_to_read(self, range.space, true) &&
                                 pg_read_range(&self->reader, range, visit, context));
}

static bool note_change(struct pg_backend *self, key_space space, const tyd_entry *entry,
                        pg_row_state state) {
    CHECK(self->writes);
    return pg_rows_set(&self->rows, space, entry, state) || pg_lack_memory(&self->connection);
}

static bool put(struct backend *backend, key_space space, const tyd_entry *entry) {
    return note_change(self_of(backend), space, entry, ROW_PUT);
}

static bool erase(struct backend *backend, key_space space, tyd_bytes key) {
    return note_change(self_of(backend), space, &(tyd_entry){.key = key}, ROW_ERASED);
}

/* Reads have nothing to lose if their transaction can't be ended but by hanging up. */
static void roll_back(struct backend *backend) {
    struct pg_backend *self = self_of(backend);
    pg_rows_clear(&self->rows);
    if (self->only_reads) return;
    if (self->is_begun && self->connection.link && !run(self, "ROLLBACK"))
        pg_disconnect(&self->connection);
    self->is_begun = false;
}

static bool commit(struct backend *backend) {
    struct pg_backend *self = self_of(backend);
    backend->is_in_doubt = false;
    if (self->writes) {
        bool is_sent = pg_writer_send(&self->writer, &self->rows, self->reader.patience);
        if (self->is_begun && !is_sent) return false;
        if (!is_sent || (self->is_begun && !run(self, "COMMIT"))) {
            backend->is_in_doubt = !self->connection.link;
            return false;
        }
        self->writer.last_committed = self->writer.last_sent;
        self->is_begun = false;
    }
    roll_back(backend);
    return true;
}

static bool settle(struct backend *backend, bool *has_committed) {
    struct pg_backend *self = self_of(backend);
    if (!reconnect(self)) return false;
    *has_committed = self->writer.last_committed == self->writer.last_sent;
    backend->is_in_doubt = false;
    return true;
}

static void release(struct backend *backend) {
    struct pg_backend *self = self_of(backend);
    pg_rows_clear(&self->rows);
    pg_free(&self->connection);
    free(self);
}

static bool open_to_read(struct pg_backend *self, const database_def *def) {
    static const char last_version[] =
        "SELECT greatest(version, " PG_LAST_VERSION ") FROM tickyard.view";
    pg_connection *connection = &self->connection;
    if (!pg_session_begin(connection, "reader", 0) ||
        !pg_tables_find(connection, &self->has_tables))
        return false;
    if (!self->has_tables) return !def->must_be_idle || pg_refuse(connection, "has no store");
    if (def->must_be_idle && !(pg_session_lock(connection, true, true) &&
                               pg_session_check_leases(connection, def->timeout)))
        return false;
    self->is_begun = true;
    if (!pg_run(connection, BEGIN_SNAPSHOT) || !pg_query(connection, last_version, NULL, 0))
        return false;
    self->backend.last_version = pg_number_at(connection->result, 0, 0);
    return true;
}

static uint64_t any_number(void) {
    uint64_t number;
    if (getrandom(&number, sizeof number, GRND_NONBLOCK) == sizeof number) return number;
    return (uint64_t)clock_read(CLOCK_REALTIME);
}

struct backend *pg_backend_open(const database_def *def, tyd_error *error) {
    static const struct backend_ops ops = {begin,  get,       scan,    put,    erase,
                                           commit, roll_back, release, settle, expect};
    struct pg_backend *self = malloc(sizeof *self);
    if (!self) {
        error_write(error, "can't open the store: memory ran out");
        return NULL;
    }
    *self = (struct pg_backend){
        .backend.ops = &ops,
        .connection.fault = &self->backend.fault,
        /* Its numbers stay positive as bigints. */
        .writer = {&self->connection, &self->backend, def->run, def->timeout,
                   .first_number = any_number() >> 2},
        .reader = {&self->connection, &self->rows, def->timeout + TIME_TO_ANSWER},
        .rows.seed = any_number(),
        .only_reads = def->only_reads,
        .has_tables = true,
    };
    pg_allow(&self->connection, PG_TIME_TO_OPEN);
    if (pg_address_parse(&self->connection.address, def->url, &self->backend.fault) &&
        (def->only_reads ? open_to_read(self, def) : pg_writer_open(&self->writer)))
        return &self->backend;
    error_write(error, "%s", self->backend.fault.message);
    release(&self->backend);
    return NULL;
}

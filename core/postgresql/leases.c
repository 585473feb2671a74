/* Each call is one statement, so a node that stalls between two holds no lock. */
#include "postgresql/leases.h"

#include <limits.h>
#include <stdio.h>

#include "common/error.h"
#include "postgresql/array.h"
#include "postgresql/session.h"
#include "postgresql/tables.h"

/* For a whole call, with any connecting. */
#define TIME_TO_ANSWER TYD_MS(1500)

/* By which a wait for a lock outlasts the timeout that ends its stalled holder. */
#define LOCK_MARGIN TYD_MS(250)

#define LOCK_NOT_AVAILABLE "55P03"

struct pg_leases {
    struct leases leases;
    pg_connection connection;
    tyd_duration timeout;
};

static struct pg_leases *self_of(struct leases *leases) {
    return CONTAINER_OF(leases, struct pg_leases, leases);
}

static bool begin_session(struct pg_leases *self, bool is_first) {
    pg_connection *connection = &self->connection;
    char limit[sizeof "SET lock_timeout = -2147483648"];
    snprintf(limit, sizeof limit, "SET lock_timeout = %d",
             (int)MIN((self->timeout + LOCK_MARGIN) / TYD_MS(1), INT_MAX));
    return pg_session_begin(connection, "leases", self->timeout) &&
           pg_session_check_writes(connection) &&
           (!is_first || pg_tables_make_if_missing(connection)) &&
           pg_session_lock(connection, false, is_first) && pg_run(connection, limit);
}

static bool prepare(struct pg_leases *self, tyd_duration time) {
    pg_allow(&self->connection, time);
    return pg_is_connected(&self->connection) || begin_session(self, false);
}

static tyd_status fail(struct pg_leases *self) {
    pg_disconnect(&self->connection);
    return TYD_STORE_FAILED;
}

/* The rest of a statement does not see what its UPDATE has done. */
static tyd_status renew(struct leases *leases, uint64_t run, tyd_bytes card, uint64_t *version,
                        lease_visitor *visit, void *context) {
    enum { VERSION, RUN, AGE, CARD };
    static const char sql[] =
        "WITH own AS (UPDATE tickyard.leases SET renewed_at = clock_timestamp(), card = $2::bytea"
        " WHERE run = $1::bigint RETURNING *)"
        " SELECT version, run,"
        " greatest(extract(epoch FROM clock_timestamp() - renewed_at) * 1000000, 0)::bigint, card"
        " FROM tickyard.view LEFT JOIN"
        " (SELECT * FROM own UNION ALL SELECT * FROM tickyard.leases WHERE run <> $1) every_lease"
        " ON true ORDER BY run";
    struct pg_leases *self = self_of(leases);
    if (!prepare(self, TIME_TO_ANSWER) || !PG_QUERY(&self->connection, sql, PG_NUMBER(run), card))
        return fail(self);
    const PGresult *rows = self->connection.result;
    if (version) *version = pg_number_at(rows, 0, VERSION);
    tyd_status status = TYD_NOT_FOUND;
    for (int i = 0; i < PQntuples(rows) && !PQgetisnull(rows, i, RUN); i++) {
        lease each = {pg_number_at(rows, i, RUN), TYD_US((int64_t)pg_number_at(rows, i, AGE)),
                      pg_bytes_at(rows, i, CARD)};
        if (each.run == run) status = TYD_OK;
        if (visit) visit(context, &each);
    }
    return status;
}

static tyd_status read_view(struct leases *leases, stored_view *view) {
    static const char sql[] = "SELECT version, " PG_LAST_VERSION ", bytes FROM tickyard.view";
    struct pg_leases *self = self_of(leases);
    if (!prepare(self, TIME_TO_ANSWER) || !pg_query(&self->connection, sql, NULL, 0))
        return fail(self);
    const PGresult *row = self->connection.result;
    *view = (stored_view){pg_number_at(row, 0, 0), pg_number_at(row, 0, 1), pg_bytes_at(row, 0, 2)};
    return TYD_OK;
}

static bool send_change(struct pg_leases *self, const view_change *change) {
    static const char sql[] = "SELECT tickyard.change_view($1, $2, $3, $4, $5, $6, $7, $8)";
    size_t count = change->removed_count;
    tyd_writer removed = pg_array_of(PG_BIGINT, count, count * sizeof(int64_t));
    if (!removed.data) {
        pg_disconnect(&self->connection); /* so that no earlier result passes for this one's */
        return pg_lack_memory(&self->connection);
    }
    for (size_t i = 0; i < count; i++)
        pg_array_add_number(&removed, change->removed[i], sizeof(int64_t));
    bool is_done =
        PG_QUERY(&self->connection, sql, PG_NUMBER(change->expected), PG_NUMBER(change->version),
                 change->bytes, PG_NUMBER(change->era), PG_NUMBER(change->admits),
                 tyd_written(&removed), PG_NUMBER((change->least_age + TYD_US(1) - 1) / TYD_US(1)),
                 PG_NUMBER(self->timeout / TYD_US(1)));
    free(removed.data);
    return is_done;
}

static tyd_status change_view(struct leases *leases, const view_change *change) {
    struct pg_leases *self = self_of(leases);
    if (!prepare(self, self->timeout + TIME_TO_ANSWER)) return fail(self);
    if (send_change(self, change)) return TYD_OK;
    bool may_try_again = pg_has_raised(&self->connection, PG_CONFLICT) ||
                         pg_has_raised(&self->connection, LOCK_NOT_AVAILABLE);
    return may_try_again ? TYD_CONFLICT : fail(self);
}

static void release(struct leases *leases) {
    pg_free(&self_of(leases)->connection);
    free(self_of(leases));
}

struct leases *pg_leases_open(const database_def *def, tyd_error *error) {
    static const struct leases_ops ops = {renew, read_view, change_view, release};
    struct pg_leases *self = malloc(sizeof *self);
    if (!self) {
        error_write(error, "can't open the leases: memory ran out");
        return NULL;
    }
    *self = (struct pg_leases){
        .leases.ops = &ops, .connection.fault = &self->leases.fault, .timeout = def->timeout};
    pg_allow(&self->connection, PG_TIME_TO_OPEN);
    if (pg_address_parse(&self->connection.address, def->url, &self->leases.fault) &&
        begin_session(self, true))
        return &self->leases;
    error_write(error, "%s", self->leases.fault.message);
    release(&self->leases);
    return NULL;
}

/* A connection on which every call ends by a deadline. */
#pragma once

#include <endian.h>

#include "base/clock.h"
#include "common/check.h"
#include "postgresql/address.h"

enum { PG_STATEMENTS_MAX = 16, PG_ARGUMENTS_MAX = 12 };

typedef struct {
    pg_address address;
    tyd_error *fault; /* where the calls that return false describe it */
    tyd_time deadline;
    PGconn *link;     /* NULL while there is none */
    PGresult *result; /* of the last statement, until the next */
    const char *prepared[PG_STATEMENTS_MAX];
    size_t prepared_count;
} pg_connection;

/* For all calls from now on. */
static inline void pg_allow(pg_connection *self, tyd_duration time) {
    self->deadline = time_after(clock_monotonic(), time);
}

bool pg_connect(pg_connection *self);
void pg_disconnect(pg_connection *self);
void pg_free(pg_connection *self);

/* Between statements. It finds out whether the server has hung up meanwhile. */
bool pg_is_connected(pg_connection *self);

/* After false, a connection that is still there says that the statement has had no effect. */
bool pg_run(pg_connection *self, const char *statements);

/* One statement, which is prepared once, so its text must be static. Its arguments and results are
 * binary, and each number is a bigint. */
#define PG_QUERY(self, sql, ...)                          \
    pg_query(self, sql, (const tyd_bytes[]){__VA_ARGS__}, \
             sizeof((const tyd_bytes[]){__VA_ARGS__}) / sizeof(tyd_bytes))
#define PG_NUMBER(number) tyd_bytes_of(&(uint64_t){htobe64((uint64_t)(number))}, sizeof(uint64_t))
bool pg_query(pg_connection *self, const char *sql, const tyd_bytes *arguments, size_t count);

/* Whether the last statement has failed with this SQLSTATE. */
bool pg_has_raised(const pg_connection *self, const char *code);

/* Describes a fault as the database's name and then this. Returns false. */
bool pg_refuse(pg_connection *self, const char *format, ...) TYD_PRINTF(2, 3);
bool pg_lack_memory(pg_connection *self);

tyd_bytes pg_bytes_at(const PGresult *result, int row, int column);

/* Of any integer or boolean. A NULL gives 0. */
uint64_t pg_number_at(const PGresult *result, int row, int column);

/* A run's right to commit: its row in the table `writers`, which names one connection at a time. */
#pragma once

#include "postgresql/connection.h"
#include "postgresql/rows.h"

typedef struct {
    pg_connection *connection;
    struct backend *backend; /* whose `last_version`, `era` and `is_fenced` it keeps */
    uint64_t run;
    tyd_duration timeout;
    uint64_t first_number; /* of its connections. It is random, so no other server has these */
    uint64_t number;
    uint64_t last_sent;      /* the number of a commit */
    uint64_t last_committed; /* that it knows of */
} pg_writer;

/* Each connects. After the second, no earlier connection can commit, and `last_committed` is what
 * the database has. */
bool pg_writer_open(pg_writer *self);
bool pg_writer_reconnect(pg_writer *self);

/* One statement, which is a commit unless a transaction is open. */
bool pg_writer_send(pg_writer *self, const pg_rows *rows, tyd_duration patience);

/* Says that it is fenced. Returns false. */
bool pg_writer_refuse(pg_writer *self);

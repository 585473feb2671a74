/* Reads that see a transaction's changes over the table's entries. */
#pragma once

#include "postgresql/connection.h"
#include "postgresql/rows.h"

typedef struct {
    pg_connection *connection;
    pg_rows *rows;
    tyd_duration patience; /* for each statement */
} pg_reader;

/* Reads this wanted row, and as many of those after it as make a batch. */
bool pg_read_wanted(const pg_reader *self, const pg_row *first);

/* As the back end's calls. */
bool pg_read_one(const pg_reader *self, key_space space, tyd_bytes key, entry_visitor *visit,
                 void *context);
bool pg_read_range(const pg_reader *self, key_range range, entry_visitor *visit, void *context);

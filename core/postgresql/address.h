/* A database's URL, taken apart so that no message need quote it. */
#pragma once

#include <libpq-fe.h>
#include <tickyard/status.h>

typedef struct {
    PQconninfoOption *options;
    char name[160]; /* for messages, such as: the database "world" at db1:5432 */
} pg_address;

/* Free it either way. */
bool pg_address_parse(pg_address *self, const char *url, tyd_error *error);
void pg_address_free(pg_address *self);

/* Begins to connect. NULL if memory runs out. */
PGconn *pg_address_dial(const pg_address *self);

/* Makes the first of several hosts the last. libpq would wait for a silent one for ever. */
void pg_address_rotate(pg_address *self);

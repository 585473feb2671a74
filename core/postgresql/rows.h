/* What a transaction has in memory: its changes, and the entries that it reads in batches. */
#pragma once

#include "base/map.h"
#include "store/backend.h"

typedef enum {
    ROW_WANTED,
    ROW_LEFT_OUT, /* of its batch, for its size */
    ROW_ABSENT,
    ROW_INTACT,
    ROW_DAMAGED,
    ROW_PUT,
    ROW_ERASED,
} pg_row_state;

typedef struct {
    tyd_entry entry; /* its key and value are one block */
    key_space space;
    pg_row_state state;
} pg_row;

/* Zero is empty. */
typedef struct {
    pg_row *items; /* in the order added. They move as more are */
    size_t count;
    size_t bytes; /* of keys and values */
    map places;
    uint64_t seed;
} pg_rows;

void pg_rows_clear(pg_rows *self);

/* NULL if there is none. */
pg_row *pg_rows_find(const pg_rows *self, key_space space, tyd_bytes key);

/* Copies the entry, in place of any that has its key. False if memory runs out. */
bool pg_rows_set(pg_rows *self, key_space space, const tyd_entry *entry, pg_row_state state);

/* The changes in a range, or with NULL all, in the store's order. The caller frees the list, whose
 * bytes are the rows' own. NULL if memory runs out. */
pg_row *pg_rows_sort_changes(const pg_rows *self, const key_range *range, size_t *count);

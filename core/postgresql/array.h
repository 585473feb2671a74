/* An argument that is an array, in PostgreSQL's binary form. */
#pragma once

#include <stdlib.h>
#include <tickyard/body.h>

/* The numbers are the types' OIDs. */
typedef enum { PG_BYTEA = 17, PG_BIGINT = 20, PG_SMALLINT = 21, PG_INTEGER = 23 } pg_type;

/* For `count` items with `bytes` in all. The caller frees its `data`, which is NULL if memory has
 * run out. Adding to it is harmless then. */
static inline tyd_writer pg_array_of(pg_type type, size_t count, size_t bytes) {
    const uint32_t head[] = {1 /* dimension */, 0 /* flags */, type, (uint32_t)count, 1 /* from */};
    size_t room = sizeof head + count * sizeof(uint32_t) + bytes;
    tyd_writer array = tyd_writer_of(malloc(room), room);
    for (size_t i = 0; i < sizeof head / sizeof *head; i++) tyd_write_u32(&array, head[i]);
    return array;
}

static inline void pg_array_add_bytes(tyd_writer *array, tyd_bytes bytes) {
    tyd_write_u32(array, (uint32_t)bytes.size);
    tyd_write_bytes(array, bytes);
}

static inline void pg_array_add_number(tyd_writer *array, uint64_t number, size_t size) {
    tyd_write_u32(array, (uint32_t)size);
    tyd_write_unsigned(array, number, size);
}

static inline void pg_array_add_null(tyd_writer *array) {
    tyd_write_i32(array, -1);
}

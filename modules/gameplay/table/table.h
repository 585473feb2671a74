/* One table's rows. Once it is built it never changes, so any thread may read it. */
#pragma once

#include <stdatomic.h>
#include <tickyard/table.h>

#include "common/bump_allocator.h"
#include "common/input/words.h"
#include "sheet/cell_place.h"

struct schema;

/* Another table that a name may have been taken from, and what to say if it is there. */
struct mix_up {
    const char *table;
    const char *advice;
};

/* What a name in the midst of a text refers to, where its column can't say. */
struct referent {
    const char *table;
    const void *(*find)(const tyd_table *table, const char *key);
    const char *(*fault)(const void *row); /* optional: why that row won't do, or NULL */
    const struct mix_up *mix_up;           /* optional */
};

/* A cell's use of another table's key or of an export, kept to be checked when either changes. */
struct reference {
    const char *key;
    cell_place where;
    uint32_t column;
    const struct referent *to; /* default: as the column says */
};

/* What a sheet's marks say of a row, a column or all of it. It may be both, and then it is kept. */
enum { MARKED_FOR_CLIENTS = 1 << 0, MARKED_TO_KEEP = 1 << 1 };

struct row_origin {
    const char *key;
    const char *sheet; /* or NULL */
    int line;
    uint8_t marks;
};

struct tyd_table {
    _Atomic uint32_t holders;
    const char *name;
    const char *path; /* NULL if it has no source, and so no rows */
    bool is_from_file;
    bool is_found_by_name; /* in a workbook, so no other sheet can take its place */
    tyd_bytes text;        /* or else what it was read from, to be read again for other columns */
    bool is_cut_short;     /* by a fault, so what refers to it can't be checked */
    char *passed_over;     /* or NULL, as each of these lists may be */
    char *sheets;          /* that it was read from */
    char *unknown_for_clients; /* headings that are marked so, and name no column */
    uint64_t edition;          /* of the library that it was read for */
    uint64_t layout;           /* its schema's */
    size_t row_size;
    size_t count;
    char *rows;
    struct row_origin *origins;
    word_index by_key; /* to a row's index, plus 1 */
    uint8_t *marks;    /* for each column */
    struct reference *references;
    size_t reference_count;
    bump_allocator memory;
};

/* An empty table with one holder, or NULL if memory runs out. `path` may be NULL. */
tyd_table *table_create(const struct schema *schema, const char *path);

tyd_table *table_retain(tyd_table *self);

/* NULL is allowed. */
void table_release(tyd_table *self);

/* Adds a zeroed row with no key, or returns NULL if memory runs out. */
void *table_add_row(tyd_table *self, cell_place where);

/* The row's index, or SIZE_MAX. */
size_t table_index_of(const tyd_table *self, const char *key);

typedef struct {
    char text[sizeof "-9223372036854775808"];
} integer_key;

integer_key key_of_integer(int64_t key);

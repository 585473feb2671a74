/* What each column of a sheet is for, and where its rows of data begin. */
#pragma once

#include "table/builder.h"
#include "table/survey.h"

typedef struct {
    int column;    /* of the table, or NO_COLUMN */
    uint8_t marks; /* MARKED_ bits */
    bool is_note;  /* it is marked with # above its name */
} sheet_column;

typedef struct {
    survey found;
    record names;
    sheet_column *columns; /* for each of the names */
    size_t key;            /* the position of the key's column */
    size_t margin;         /* how many columns at the left have no name, and may mark a row */
    uint8_t marks;         /* of the whole sheet */
    int last_heading_row;
    bump_allocator memory;
} layout;

static inline int layout_column(const layout *self, size_t position) {
    return position < self->names.count ? self->columns[position].column : NO_COLUMN;
}

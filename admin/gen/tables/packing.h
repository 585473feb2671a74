/* The file of rows that both clients read. It is laid out as .NET's BinaryReader expects: little-
 * endian, and a text is UTF-8 after its size in groups of 7 bits.
 *
 * It starts with PACK_MARK and the fingerprint, as 32 bits each. Then each table has a 32-bit count
 * of rows, and each row its fields in order. A list is a 32-bit count, and its items. */
#pragma once

#include <stdio.h>

#include "gen/tables/shipment.h"

#define PACK_FILE "tables.bytes"
#define TABLES_DO_NOT_EDIT "Written by `tickyard gen` from the game's tables. Do not edit."

enum { PACK_MARK = 0x54445954 /* "TYDT" */ };

typedef enum {
    PACKED_TEXT,
    PACKED_INT32,
    PACKED_INT64, /* a time is in milliseconds, and -2^63 is never */
    PACKED_DOUBLE,
    PACKED_BOOLEAN,
    PACKED_CHOICE, /* as 32 bits */
} packed_type;

/* That of a field, or of each item of a list. */
packed_type packed_type_of(const tyd_column_def *def);
bool packed_is_list(const tyd_column_def *def);

/* It changes with the tables and columns that go, and not with their rows. */
uint32_t pack_fingerprint(const shipment *all);
void pack_rows(FILE *out, shipment *all);

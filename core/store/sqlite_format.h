/* The tables and checksums of the stored format, which docs/store-format.md describes. */
#pragma once

#include "store/checksum.h"
#include "store/sqlite_file.h"

enum { APPLICATION_ID = 0x54594431 /* "TYD1" */, FIRST_FORMAT = 1, FORMAT = 2 };

/* The one row of the table `counters`. */
typedef struct {
    uint64_t last_version;
    uint64_t journal_first; /* the journal has the rows from this one, */
    uint64_t journal_end;   /* up to the one before this */
} store_counters;

uint32_t checksum_of_counters(store_counters counters);
uint32_t checksum_of_journal_row(uint64_t id, tyd_bytes changes);

/* Makes the tables in an empty database. */
bool format_create(store_file *file);

/* From format 1, in one transaction. */
bool format_convert(store_file *file);

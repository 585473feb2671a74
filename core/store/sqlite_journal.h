/* Decides where each change goes. Many small ones cost far less as one row of the table `journal`
 * than each in its place in `entries`, where they are folded later, in the order of their keys. */
#pragma once

#include "store/sqlite_entries.h"
#include "store/sqlite_format.h"
#include "store/sqlite_limits.h"
#include "store/sqlite_pending.h"

enum { JOURNAL_STATEMENTS = 6, JOURNAL_ROW_MAX = 256 << 10 };

/* All that a roll-back restores, beside the pending changes. */
typedef struct {
    store_counters counters;
    pending_key *fold_next; /* NULL unless a fold is under way */
    uint64_t fold_end;      /* it takes the changes of the rows before this one */
    uint64_t folded_end;    /* the rows before this one are needed no more */
    uint64_t new_first;     /* the first row since the last fold began */
    size_t new_bytes;       /* written since the last fold began */
} journal_state;

typedef struct {
    store_file *file;
    entry_table *entries;
    sqlite3_stmt *statements[JOURNAL_STATEMENTS];
    journal_limits limits;
    pending_table pending;
    journal_state state, committed;
    bool wants_fold;     /* however little is pending */
    size_t change_count; /* in this transaction */
    size_t row_size;
    char row[JOURNAL_ROW_MAX];
} store_journal;

/* Reads the counters, and replays the rows into `pending`. Free it either way. */
bool journal_open(store_journal *self, store_file *file, entry_table *entries,
                  journal_limits limits);
void journal_free(store_journal *self);

/* The rest are for a transaction that writes. */
bool journal_change(store_journal *self, key_space space, const tyd_entry *entry, bool is_erased);

/* Leaves no row and nothing pending. */
bool journal_fold_all(store_journal *self);

/* Writes what is left to write before SQLite's commit. */
bool journal_prepare_commit(store_journal *self, uint64_t last_version);

/* After SQLite's commit or roll-back. */
void journal_commit(store_journal *self);
void journal_roll_back(store_journal *self);

static inline bool journal_is_empty(const store_journal *self) {
    return self->state.counters.journal_first == self->state.counters.journal_end &&
           self->row_size == 0;
}

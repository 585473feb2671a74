/* Appends, replays, folds and removes the journal's rows.
 *
 * While there are rows, every change is noted in them, even one that goes straight to `entries`. So
 * a key's last note is always true, and a replay is right however far a fold had got. */
#include "store/sqlite_journal.h"

#include <string.h>
#include <tickyard/body.h>

#include "common/check.h"
#include "common/error.h"

/* The numbers are in the stored format. */
typedef enum { NOTE_PUT = 0, NOTE_ERASED = 1, NOTE_IN_ENTRIES = 2 } note_kind;

enum {
    DIRECT_CHANGES = 64,
    JOURNAL_BYTES = 16 << 20,
    MEMORY_BYTES = 24 << 20,
    SMALL_ENTRY_MAX = 512, /* of key and value. A larger one would not repay being written twice */
    NOTE_HEAD_MAX = 14,
    PASSED_IN_A_STEP = 8,
    STEPS_IN_A_COMMIT = 64,
};

enum { READ_COUNTERS, WRITE_COUNTERS, READ_ROWS, ADD_ROW, MEASURE_ROW, REMOVE_ROW, STATEMENTS };
_Static_assert((int)STATEMENTS == (int)JOURNAL_STATEMENTS, "the header has room for each");

static const char *const sql[STATEMENTS] = {
    [READ_COUNTERS] = "SELECT last_version, journal_first, journal_end, checksum FROM counters",
    [WRITE_COUNTERS] =
        "UPDATE counters SET last_version = ?, journal_first = ?, journal_end = ?, checksum = ?",
    [READ_ROWS] = "SELECT checksum, changes FROM journal ORDER BY id",
    [ADD_ROW] = "INSERT INTO journal (id, checksum, changes) VALUES (?, ?, ?)",
    [MEASURE_ROW] = "SELECT length(changes) FROM journal WHERE id = ?",
    [REMOVE_ROW] = "DELETE FROM journal WHERE id = ?",
};

static bool read_counters(store_journal *self) {
    sqlite3_stmt *row = self->statements[READ_COUNTERS];
    int result = sqlite3_step(row);
    bool is_intact = false;
    if (result == SQLITE_ROW) {
        self->state.counters = (store_counters){(uint64_t)sqlite3_column_int64(row, 0),
                                                (uint64_t)sqlite3_column_int64(row, 1),
                                                (uint64_t)sqlite3_column_int64(row, 2)};
        is_intact = sqlite3_column_int64(row, 3) == checksum_of_counters(self->state.counters);
    }
    return store_file_finish(self->file, row, result) &&
           (is_intact || store_file_report_damage(self->file, "counters"));
}

static bool write_counters(store_journal *self) {
    sqlite3_stmt *statement = self->statements[WRITE_COUNTERS];
    store_counters counters = self->state.counters;
    sqlite3_bind_int64(statement, 1, (int64_t)counters.last_version);
    sqlite3_bind_int64(statement, 2, (int64_t)counters.journal_first);
    sqlite3_bind_int64(statement, 3, (int64_t)counters.journal_end);
    sqlite3_bind_int64(statement, 4, checksum_of_counters(counters));
    return store_file_step(self->file, statement);
}

static void forget(store_journal *self, key_space space, tyd_bytes key) {
    pending_key *node = pending_find(&self->pending, space, key);
    if (node) pending_drop(&self->pending, node);
}

static bool replay_row(store_journal *self, uint64_t id, tyd_bytes changes) {
    for (tyd_reader notes = tyd_reader_of(changes); notes.left > 0;) {
        uint8_t kind = tyd_read_u8(&notes);
        key_space space = tyd_read_u8(&notes);
        tyd_entry entry = {.key = tyd_read_bytes(&notes, tyd_read_u16(&notes))};
        if (kind == NOTE_PUT) {
            entry.version = tyd_read_u64(&notes);
            entry.value = tyd_read_bytes(&notes, tyd_read_u16(&notes));
        }
        if (notes.status != TYD_OK || kind > NOTE_IN_ENTRIES)
            return store_file_report_damage(self->file, "journal");
        if (kind == NOTE_IN_ENTRIES) {
            forget(self, space, entry.key);
        } else if (!pending_set(&self->pending, space, &entry, kind == NOTE_ERASED, id)) {
            error_write(self->file->fault, "can't open the store: memory ran out");
            return false;
        }
    }
    pending_commit(&self->pending);
    self->state.new_bytes += changes.size;
    return true;
}

/* A row's checksum covers the id that it should have, so one that is missing shows too. */
static bool replay(store_journal *self) {
    sqlite3_stmt *rows = self->statements[READ_ROWS];
    uint64_t id = self->state.counters.journal_first;
    int result;
    for (; (result = sqlite3_step(rows)) == SQLITE_ROW; id++) {
        tyd_bytes changes;
        if (!column_bytes(rows, 1, &changes))
            return store_file_finish(self->file, rows, SQLITE_NOMEM);
        if (sqlite3_column_int64(rows, 0) != checksum_of_journal_row(id, changes))
            return store_file_report_damage(self->file, "journal");
        if (!replay_row(self, id, changes)) return false;
    }
    return store_file_finish(self->file, rows, result) &&
           (id == self->state.counters.journal_end ||
            store_file_report_damage(self->file, "journal"));
}

bool journal_open(store_journal *self, store_file *file, entry_table *entries,
                  journal_limits limits) {
    self->file = file;
    self->entries = entries;
    self->limits = (journal_limits){limits.direct_changes ? limits.direct_changes : DIRECT_CHANGES,
                                    limits.journal_bytes ? limits.journal_bytes : JOURNAL_BYTES,
                                    limits.memory_bytes ? limits.memory_bytes : MEMORY_BYTES};
    pending_init(&self->pending);
    if (!store_file_prepare(file, sql, self->statements, STATEMENTS) || !read_counters(self) ||
        !replay(self))
        return false;
    self->state.new_first = self->state.counters.journal_end;
    self->committed = self->state;
    return true;
}

void journal_free(store_journal *self) {
    pending_free(&self->pending);
}

/* Stops at the first row that takes it to `bytes`. */
static bool remove_folded_rows(store_journal *self, size_t bytes) {
    sqlite3_stmt *measure = self->statements[MEASURE_ROW], *removal = self->statements[REMOVE_ROW];
    uint64_t *first = &self->state.counters.journal_first;
    for (size_t removed = 0; removed < bytes && *first < self->state.folded_end; ++*first) {
        sqlite3_bind_int64(measure, 1, (int64_t)*first);
        sqlite3_bind_int64(removal, 1, (int64_t)*first);
        int result = sqlite3_step(measure);
        if (result == SQLITE_ROW) removed += (size_t)sqlite3_column_int64(measure, 0);
        if (!store_file_finish(self->file, measure, result) ||
            !store_file_step(self->file, removal))
            return false;
    }
    return true;
}

/* Old rows go twice as fast as new ones come, and first, so that their pages are used again. */
static bool add_row(store_journal *self) {
    if (self->row_size == 0) return true;
    if (!remove_folded_rows(self, 2 * self->row_size)) return false;
    sqlite3_stmt *statement = self->statements[ADD_ROW];
    tyd_bytes changes = {self->row, self->row_size};
    uint64_t id = self->state.counters.journal_end++;
    sqlite3_bind_int64(statement, 1, (int64_t)id);
    sqlite3_bind_int64(statement, 2, checksum_of_journal_row(id, changes));
    bind_bytes(statement, 3, changes);
    self->state.new_bytes += self->row_size;
    self->row_size = 0;
    return store_file_step(self->file, statement);
}

static void add_note(store_journal *self, note_kind kind, key_space space, const tyd_entry *entry) {
    tyd_writer note = tyd_writer_of(self->row + self->row_size, sizeof self->row - self->row_size);
    tyd_write_u8(&note, (uint8_t)kind);
    tyd_write_u8(&note, (uint8_t)space);
    tyd_write_u16(&note, (uint16_t)entry->key.size);
    tyd_write_bytes(&note, entry->key);
    if (kind == NOTE_PUT) {
        tyd_write_u64(&note, entry->version);
        tyd_write_u16(&note, (uint16_t)entry->value.size);
        tyd_write_bytes(&note, entry->value);
    }
    CHECK(note.size <= note.room);
    self->row_size += note.size;
}

static bool write_entry(store_journal *self, key_space space, const tyd_entry *entry,
                        bool is_erased) {
    return is_erased ? entries_erase(self->entries, space, entry->key)
                     : entries_put(self->entries, space, entry);
}

static void move_fold(store_journal *self, pending_key *next) {
    self->state.fold_next = next;
    if (!next) self->state.folded_end = self->state.fold_end;
}

static bool must_fold_all(const store_journal *self) {
    return self->wants_fold || self->pending.bytes >= self->limits.memory_bytes;
}

/* A key that has changed lately is likely to change again, so if it can, it leaves the new rows. */
static void begin_fold(store_journal *self, bool takes_all) {
    self->state.fold_end = takes_all ? self->state.counters.journal_end : self->state.new_first;
    self->state.new_first = self->state.counters.journal_end;
    self->state.new_bytes = 0;
    self->wants_fold = false;
    move_fold(self, self->pending.first[0]);
}

/* Writes one entry at most. A key is passed if a row that stays has its latest change. */
static bool step_fold(store_journal *self) {
    for (int passed = 0; self->state.fold_next && passed < PASSED_IN_A_STEP; passed++) {
        pending_key *node = self->state.fold_next;
        move_fold(self, node->next[0]);
        if (!node->change || node->change->row >= self->state.fold_end) continue;
        tyd_entry entry = pending_entry(node);
        if (!write_entry(self, node->space, &entry, node->change->is_erased)) return false;
        pending_drop(&self->pending, node);
        break;
    }
    return true;
}

static bool is_fold_due(const store_journal *self) {
    return !self->state.fold_next &&
           (must_fold_all(self) || self->state.new_bytes >= self->limits.journal_bytes);
}

/* Each change takes a fold one step on. That keeps up with any load, and between two changes the
 * store's thread can serve a read. */
bool journal_change(store_journal *self, key_space space, const tyd_entry *entry, bool is_erased) {
    CHECK(entry->key.size <= UINT16_MAX);
    bool is_small = entry->key.size + entry->value.size <= SMALL_ENTRY_MAX;
    self->change_count += is_small;
    if (journal_is_empty(self) && (!is_small || self->change_count <= self->limits.direct_changes))
        return write_entry(self, space, entry, is_erased);

    size_t room = sizeof self->row - self->row_size;
    if (room < NOTE_HEAD_MAX + SMALL_ENTRY_MAX + entry->key.size && !add_row(self)) return false;
    if (is_fold_due(self)) begin_fold(self, must_fold_all(self));
    if (is_small && self->pending.bytes < 2 * self->limits.memory_bytes &&
        pending_set(&self->pending, space, entry, is_erased, self->state.counters.journal_end)) {
        add_note(self, is_erased ? NOTE_ERASED : NOTE_PUT, space, entry);
    } else {
        if (!write_entry(self, space, entry, is_erased)) return false;
        forget(self, space, entry->key);
        add_note(self, NOTE_IN_ENTRIES, space, entry);
    }
    return step_fold(self);
}

bool journal_fold_all(store_journal *self) {
    if (!add_row(self)) return false;
    for (begin_fold(self, true); self->state.fold_next;) {
        if (!step_fold(self)) return false;
    }
    return remove_folded_rows(self, SIZE_MAX);
}

/* The steps here let a fold end once the load has gone. */
bool journal_prepare_commit(store_journal *self, uint64_t last_version) {
    for (int step = 0; step < STEPS_IN_A_COMMIT; step++) {
        if (!step_fold(self)) return false;
    }
    if (!add_row(self)) return false;
    self->state.counters.last_version = last_version;
    return memcmp(&self->state.counters, &self->committed.counters, sizeof(store_counters)) == 0 ||
           write_counters(self);
}

void journal_commit(store_journal *self) {
    /* A node with no change is about to be freed. */
    while (self->state.fold_next && !self->state.fold_next->change)
        move_fold(self, self->state.fold_next->next[0]);
    pending_commit(&self->pending);
    self->committed = self->state;
    self->change_count = 0;
}

void journal_roll_back(store_journal *self) {
    pending_roll_back(&self->pending);
    self->state = self->committed;
    self->change_count = self->row_size = 0;
}

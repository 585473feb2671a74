/* Reads and writes rows, and checks what is read. */
#include "store/sqlite_entries.h"

#include <string.h>

#include "common/check.h"
#include "store/sqlite_format.h"

enum { GET, GET_BY_ID, WALK, BEFORE, AFTER, PUT, ERASE, STATEMENTS };
_Static_assert((int)STATEMENTS == (int)ENTRY_STATEMENTS, "the header has room for each");

/* Gives an entry of the index, after whether its row has the same key. */
#define SELECT_FROM_INDEX                                                               \
    "SELECT own.space IS listed.space AND own.key IS listed.key, listed.key, listed.id" \
    " FROM entries AS listed LEFT JOIN entries AS own ON own.id = listed.id "

static const char *const sql[STATEMENTS] = {
    [GET] = "SELECT version, checksum, value FROM entries WHERE space = ? AND key = ?",
    [GET_BY_ID] = "SELECT version, checksum, value FROM entries WHERE id = ?",
    [WALK] = SELECT_FROM_INDEX "WHERE listed.space = ? AND listed.key >= ? ORDER BY listed.key",
    [BEFORE] = SELECT_FROM_INDEX "WHERE check_types(listed.space, listed.key)"
                                 " AND (listed.space, listed.key) < (?, ?)"
                                 " ORDER BY listed.space DESC, listed.key DESC",
    [AFTER] = SELECT_FROM_INDEX "WHERE check_types(listed.space, listed.key)"
                                " AND (listed.space, listed.key) > (?, ?)"
                                " ORDER BY listed.space, listed.key",
    /* Unlike REPLACE, this leaves the index alone when the key is there. */
    [PUT] = "INSERT INTO entries (space, key, version, checksum, value) VALUES (?, ?, ?, ?, ?)"
            " ON CONFLICT (space, key) DO UPDATE SET version = excluded.version,"
            " checksum = excluded.checksum, value = excluded.value",
    [ERASE] = "DELETE FROM entries WHERE space = ? AND key = ?",
};

/* SQL's check_types(space, key). It comes before a comparison, which would pass over a NULL. */
static void check_types(sqlite3_context *call, int count, sqlite3_value **given) {
    if (sqlite3_value_type(given[0]) == SQLITE_INTEGER &&
        sqlite3_value_type(given[1]) == SQLITE_BLOB) {
        sqlite3_result_int(call, true);
    } else {
        sqlite3_result_error_code(call, SQLITE_CORRUPT);
    }
}

bool entries_open(entry_table *self, store_file *file) {
    self->file = file;
    if (sqlite3_create_function(file->database, "check_types", 2, SQLITE_UTF8, NULL, check_types,
                                NULL, NULL) != SQLITE_OK)
        return store_file_explain(file);
    return store_file_prepare(file, sql, self->statements, STATEMENTS);
}

static sqlite3_stmt *bind_key(entry_table *self, int which, key_space space, tyd_bytes key) {
    sqlite3_bind_int(self->statements[which], 1, (int)space);
    bind_bytes(self->statements[which], 2, key);
    return self->statements[which];
}

/* A search that a damaged key has misled ends next to that key. So where the keys on both sides of
 * a gap are sound, nothing is missing from it. */
static bool check_neighbour(entry_table *self, int side, key_space space, tyd_bytes key) {
    sqlite3_stmt *row = bind_key(self, side, space, key);
    int result = sqlite3_step(row);
    bool is_sound = result != SQLITE_ROW || sqlite3_column_int(row, 0);
    return store_file_finish(self->file, row, result) &&
           (is_sound || store_file_report_damage(self->file, "index"));
}

/* Returns the step's result. */
static int visit_row(sqlite3_stmt *row, key_space space, tyd_bytes key, entry_visitor *visit,
                     void *context, bool *goes_on) {
    int result = sqlite3_step(row);
    if (result != SQLITE_ROW) return result;
    tyd_entry entry = {key, .version = (uint64_t)sqlite3_column_int64(row, 0)};
    if (!column_bytes(row, 2, &entry.value)) return SQLITE_NOMEM;
    *goes_on =
        visit(context, &entry, sqlite3_column_int64(row, 1) == checksum_of_entry(space, &entry));
    return result;
}

bool entries_get(entry_table *self, key_space space, tyd_bytes key, entry_visitor *visit,
                 void *context) {
    sqlite3_stmt *row = bind_key(self, GET, space, key);
    int result = visit_row(row, space, key, visit, context, &(bool){false});
    if (!store_file_finish(self->file, row, result)) return false;
    return result == SQLITE_ROW ||
           (check_neighbour(self, BEFORE, space, key) && check_neighbour(self, AFTER, space, key));
}

bool entries_put(entry_table *self, key_space space, const tyd_entry *entry) {
    sqlite3_stmt *statement = bind_key(self, PUT, space, entry->key);
    sqlite3_bind_int64(statement, 3, (int64_t)entry->version);
    sqlite3_bind_int64(statement, 4, checksum_of_entry(space, entry));
    bind_bytes(statement, 5, entry->value);
    return store_file_step(self->file, statement);
}

bool entries_erase(entry_table *self, key_space space, tyd_bytes key) {
    return store_file_step(self->file, bind_key(self, ERASE, space, key));
}

static void remember_key(entry_table *self, tyd_bytes key) {
    self->walk.key = tyd_bytes_of(self->walk.room, MIN(key.size, sizeof self->walk.room));
    if (key.size > 0) memcpy(self->walk.room, key.data, self->walk.key.size);
}

bool entries_walk_from(entry_table *self, key_space space, tyd_bytes key) {
    self->walk.space = space;
    remember_key(self, key);
    bind_key(self, WALK, space, key);
    return check_neighbour(self, BEFORE, space, key) && entries_walk_on(self);
}

bool entries_walk_on(entry_table *self) {
    sqlite3_stmt *row = self->statements[WALK];
    int result = sqlite3_step(row);
    self->walk.has_key = result == SQLITE_ROW;
    /* What has ended it may be a key whose space is damaged. */
    if (result != SQLITE_ROW)
        return store_file_finish(self->file, row, result) &&
               check_neighbour(self, AFTER, self->walk.space, self->walk.key);
    tyd_bytes key;
    if (!column_bytes(row, 1, &key)) return store_file_finish(self->file, row, SQLITE_NOMEM);
    remember_key(self, key);
    return sqlite3_column_int(row, 0) || store_file_report_damage(self->file, "index");
}

bool entries_walk_visit(entry_table *self, entry_visitor *visit, void *context, bool *goes_on) {
    sqlite3_stmt *row = self->statements[GET_BY_ID];
    sqlite3_bind_int64(row, 1, sqlite3_column_int64(self->statements[WALK], 2));
    int result = visit_row(row, self->walk.space, self->walk.key, visit, context, goes_on);
    return store_file_finish(self->file, row, result) &&
           (result == SQLITE_ROW || store_file_report_damage(self->file, "index"));
}

void entries_walk_end(entry_table *self) {
    sqlite3_reset(self->statements[WALK]);
}

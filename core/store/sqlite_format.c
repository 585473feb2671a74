/* Makes the tables, afresh or from those of format 1, and computes their checksums. */
#include "store/sqlite_format.h"

#include <stdio.h>
#include <tickyard/body.h>

/* The value comes last, so that the other columns are read without it. */
static const char tables[] =
    "CREATE TABLE entries (id INTEGER PRIMARY KEY, space INTEGER NOT NULL, key BLOB NOT NULL,"
    " version INTEGER NOT NULL, checksum INTEGER NOT NULL, value BLOB NOT NULL);"
    "CREATE UNIQUE INDEX entries_by_key ON entries (space, key);"
    "CREATE TABLE counters (last_version INTEGER NOT NULL, journal_first INTEGER NOT NULL,"
    " journal_end INTEGER NOT NULL, checksum INTEGER NOT NULL);"
    "CREATE TABLE journal (id INTEGER PRIMARY KEY, checksum INTEGER NOT NULL,"
    " changes BLOB NOT NULL)";

uint32_t checksum_of_counters(store_counters counters) {
    char room[sizeof counters];
    tyd_writer all = tyd_writer_of(room, sizeof room);
    tyd_write_u64(&all, counters.last_version);
    tyd_write_u64(&all, counters.journal_first);
    tyd_write_u64(&all, counters.journal_end);
    return checksum_add(0, tyd_written(&all));
}

uint32_t checksum_of_journal_row(uint64_t id, tyd_bytes changes) {
    char room[sizeof id];
    tyd_writer head = tyd_writer_of(room, sizeof room);
    tyd_write_u64(&head, id);
    return checksum_add(checksum_add(0, tyd_written(&head)), changes);
}

static bool add_tables(store_file *file, int64_t last_version) {
    char sql[200];
    snprintf(sql, sizeof sql,
             "INSERT INTO counters VALUES (%lld, 0, 0, %u);"
             "PRAGMA application_id = %d; PRAGMA user_version = %d",
             (long long)last_version,
             checksum_of_counters((store_counters){.last_version = (uint64_t)last_version}),
             APPLICATION_ID, FORMAT);
    return store_file_run(file, tables) && store_file_run(file, sql);
}

bool format_create(store_file *file) {
    return store_file_run(file, "BEGIN") && add_tables(file, 0) && store_file_run(file, "COMMIT");
}

/* SQL's entry_checksum(space, key, version, value). */
static void compute_checksum(sqlite3_context *call, int count, sqlite3_value **given) {
    const void *key = sqlite3_value_blob(given[1]), *value = sqlite3_value_blob(given[3]);
    tyd_entry entry = {{key, (size_t)sqlite3_value_bytes(given[1])},
                       {value, (size_t)sqlite3_value_bytes(given[3])},
                       (uint64_t)sqlite3_value_int64(given[2])};
    if ((!key && entry.key.size > 0) || (!value && entry.value.size > 0)) {
        sqlite3_result_error_nomem(call);
        return;
    }
    sqlite3_result_int64(call, checksum_of_entry((key_space)sqlite3_value_int(given[0]), &entry));
}

bool format_convert(store_file *file) {
    int64_t last_version;
    if (sqlite3_create_function(file->database, "entry_checksum", 4, SQLITE_UTF8, NULL,
                                compute_checksum, NULL, NULL) != SQLITE_OK)
        return store_file_explain(file);
    bool is_done =
        store_file_run(file, "BEGIN IMMEDIATE") &&
        store_file_read_number(file, "SELECT last_version FROM counters", &last_version) &&
        store_file_run(file, "DROP TABLE counters; ALTER TABLE entries RENAME TO old_entries") &&
        add_tables(file, last_version) &&
        store_file_run(file, "INSERT INTO entries (space, key, version, checksum, value)"
                             " SELECT space, key, version,"
                             " entry_checksum(space, key, version, value), value FROM old_entries;"
                             "DROP TABLE old_entries; COMMIT");
    store_file_roll_back(file);
    /* The log has grown as large as the store, and may be what has filled the disk. */
    sqlite3_wal_checkpoint_v2(file->database, NULL, SQLITE_CHECKPOINT_TRUNCATE, NULL, NULL);
    return is_done;
}

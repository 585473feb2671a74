/* Inserts the rows of store.stop as one SQLite transaction, with the store's table and settings. */
#include <sqlite3.h>

#include "common/stopwatch.h"
#include "store/plan.h"
#include "store/rows.h"

static const char setup[] =
    "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA cache_size = -16384;"
    "PRAGMA secure_delete = FAST;"
    "CREATE TABLE IF NOT EXISTS entries (id INTEGER PRIMARY KEY, space INTEGER NOT NULL,"
    " key BLOB NOT NULL, version INTEGER NOT NULL, checksum INTEGER NOT NULL, value BLOB NOT NULL);"
    "CREATE UNIQUE INDEX IF NOT EXISTS entries_by_key ON entries (space, key)";

static sqlite3_stmt *open_and_prepare(const char *path, const char *sql) {
    sqlite3 *database;
    sqlite3_stmt *prepared;
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
    REQUIRE(sqlite3_open_v2(path, &database, flags, NULL) == SQLITE_OK);
    REQUIRE(sqlite3_exec(database, setup, NULL, NULL, NULL) == SQLITE_OK);
    REQUIRE(sqlite3_prepare_v2(database, sql, -1, &prepared, NULL) == SQLITE_OK);
    return prepared;
}

static void finalize_and_close(sqlite3_stmt *statement) {
    sqlite3 *database = sqlite3_db_handle(statement);
    sqlite3_finalize(statement);
    REQUIRE(sqlite3_close(database) == SQLITE_OK);
}

static void insert_rows(sqlite3_stmt *insert, uint64_t count) {
    REQUIRE(sqlite3_exec(sqlite3_db_handle(insert), "BEGIN", NULL, NULL, NULL) == SQLITE_OK);
    for (uint64_t number = 0; number < count; number++) {
        row next = row_numbered(number);
        sqlite3_bind_blob(insert, 1, &next.key, sizeof next.key, SQLITE_STATIC);
        sqlite3_bind_blob(insert, 2, next.value, sizeof next.value, SQLITE_STATIC);
        REQUIRE(sqlite3_step(insert) == SQLITE_DONE && sqlite3_reset(insert) == SQLITE_OK);
    }
    REQUIRE(sqlite3_exec(sqlite3_db_handle(insert), "COMMIT", NULL, NULL, NULL) == SQLITE_OK);
}

static void check_rows(const char *path, uint64_t count) {
    sqlite3_stmt *values = open_and_prepare(path, "SELECT value FROM entries ORDER BY space, key");
    for (uint64_t number = 0; number < count; number++) {
        row next = row_numbered(number);
        REQUIRE(sqlite3_step(values) == SQLITE_ROW);
        REQUIRE(sqlite3_column_bytes(values, 0) == sizeof next.value);
        REQUIRE(memcmp(sqlite3_column_blob(values, 0), next.value, sizeof next.value) == 0);
    }
    REQUIRE(sqlite3_step(values) == SQLITE_DONE);
    finalize_and_close(values);
}

int main(int argc, char **argv) {
    bench_begin(argc, argv);
    uint64_t count = bench_number("actors");
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/store.db", fresh_folder(bench_text("data")));
    sqlite3_stmt *insert =
        open_and_prepare(path, "INSERT INTO entries VALUES (NULL, 1, ?, 1, 0, ?)");

    stopwatch watch = {0};
    stopwatch_start(&watch);
    insert_rows(insert, count);
    finalize_and_close(insert);
    stopwatch_stop(&watch, count);

    check_rows(path, count);
    bench_report(stopwatch_mean(&watch));
    return 0;
}

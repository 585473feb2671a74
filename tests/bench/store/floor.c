/* The same writes as one SQLite transaction each, with the store's table and settings. */
#include <sqlite3.h>

#include "common/stopwatch.h"
#include "store/plan.h"

static const char setup[] =
    "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
    "CREATE TABLE entries (space INTEGER NOT NULL, key BLOB NOT NULL, version INTEGER NOT NULL,"
    " value BLOB NOT NULL, PRIMARY KEY (space, key)) WITHOUT ROWID";

static sqlite3_stmt *prepare(sqlite3 *database, const char *sql) {
    sqlite3_stmt *prepared;
    REQUIRE(sqlite3_prepare_v2(database, sql, -1, &prepared, NULL) == SQLITE_OK);
    return prepared;
}

static uint64_t count_writes(sqlite3 *database) {
    sqlite3_stmt *rows = prepare(database, "SELECT value FROM entries");
    uint64_t counted = 0;
    for (ledger value; sqlite3_step(rows) == SQLITE_ROW; counted += value.writes)
        memcpy(&value, sqlite3_column_blob(rows, 0), sizeof value);
    sqlite3_finalize(rows);
    return counted;
}

int main(int argc, char **argv) {
    bench_begin(argc, argv);
    uint64_t keys = bench_number("writers"), writes = 0;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/store.db", fresh_folder(bench_text("data")));
    sqlite3 *database;
    REQUIRE(sqlite3_open(path, &database) == SQLITE_OK);
    REQUIRE(sqlite3_exec(database, setup, NULL, NULL, NULL) == SQLITE_OK);
    sqlite3_stmt *put = prepare(database, "REPLACE INTO entries VALUES (0, ?, ?, ?)");

    stopwatch watch = {0};
    tyd_time until = clock_monotonic() + TYD_MS((int64_t)bench_number("ms"));
    stopwatch_start(&watch);
    do {
        uint64_t key = writes % keys;
        ledger value = {.writes = writes / keys + 1};
        sqlite3_bind_blob(put, 1, &key, sizeof key, SQLITE_STATIC);
        sqlite3_bind_int64(put, 2, (int64_t)++writes);
        sqlite3_bind_blob(put, 3, &value, sizeof value, SQLITE_STATIC);
        REQUIRE(sqlite3_step(put) == SQLITE_DONE && sqlite3_reset(put) == SQLITE_OK);
    } while (clock_monotonic() < until);
    stopwatch_stop(&watch, writes);

    REQUIRE(count_writes(database) == writes);
    sqlite3_finalize(put);
    sqlite3_close(database);
    bench_report(stopwatch_mean(&watch));
    return 0;
}

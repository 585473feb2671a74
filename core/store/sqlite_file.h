/* A connection to the store's file: running SQL there, and wording its errors. */
#pragma once

#include <limits.h>
#include <sqlite3.h>
#include <tickyard/base.h>
#include <tickyard/status.h>
#include <time.h>

typedef struct {
    sqlite3 *database;
    tyd_error *fault;           /* where the calls that return false describe it. May be NULL */
    int lock;                   /* or -1 */
    bool is_damaged;            /* so a write could make it worse */
    bool is_unguarded;          /* SQLite's locks don't keep a writer from changing what is read */
    struct timespec changed_at; /* if so, as it was opened */
    char path[PATH_MAX];
} store_file;

/* The first two steps of an opening, with no lock and no check. `name` is the path, or a URI. */
void store_file_name(store_file *self, const char *folder, tyd_error *fault);
bool store_file_connect(store_file *self, const char *name, int flags);

void store_file_close(store_file *self);

/* These word the database's last error, or damage that the caller has found. They return false. */
bool store_file_explain(store_file *self);
bool store_file_explain_deed(store_file *self, const char *deed);
bool store_file_report_damage(store_file *self, const char *part);

bool store_file_run(store_file *self, const char *sql);
bool store_file_read_number(store_file *self, const char *sql, int64_t *number);
void store_file_roll_back(store_file *self);

/* They last until the file is closed. */
bool store_file_prepare(store_file *self, const char *const *sql, sqlite3_stmt **statements,
                        size_t count);

/* Resets a statement whose last step gave `result`, and returns whether that was no error. */
bool store_file_finish(store_file *self, sqlite3_stmt *statement, int result);

static inline bool store_file_step(store_file *self, sqlite3_stmt *statement) {
    return store_file_finish(self, statement, sqlite3_step(statement));
}

/* A NULL would be bound as SQL's NULL. */
static inline void bind_bytes(sqlite3_stmt *statement, int place, tyd_bytes bytes) {
    sqlite3_bind_blob(statement, place, bytes.size > 0 ? bytes.data : "", (int)bytes.size,
                      SQLITE_STATIC);
}

/* False if memory ran out, which must not pass for an empty column. */
static inline bool column_bytes(sqlite3_stmt *row, int column, tyd_bytes *bytes) {
    const void *data = sqlite3_column_blob(row, column);
    *bytes = tyd_bytes_of(data ? data : "", data ? (size_t)sqlite3_column_bytes(row, column) : 0);
    return data || sqlite3_errcode(sqlite3_db_handle(row)) != SQLITE_NOMEM;
}

/* False, with errno, unless it is on the disk. */
bool sync_path(const char *path);
bool sync_parent(const char *path);

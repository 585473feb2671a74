/* Connects to the file, runs statements, and says what has gone wrong in the operator's terms. */
#include "store/sqlite_file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "common/error.h"

#define FILE_NAME "store.db"

enum { BUSY_PATIENCE_MS = 1000 };

/* A path that is not absolute gets a "./", so that SQLite can't take it for a URI. */
void store_file_name(store_file *self, const char *folder, tyd_error *fault) {
    *self = (store_file){.fault = fault, .lock = -1, .path = ":memory:"};
    if (folder)
        snprintf(self->path, sizeof self->path, "%s%s/" FILE_NAME, folder[0] == '/' ? "" : "./",
                 folder);
}

bool store_file_connect(store_file *self, const char *name, int flags) {
    if (sqlite3_open_v2(name, &self->database, flags | SQLITE_OPEN_NOMUTEX, NULL) != SQLITE_OK)
        return store_file_explain(self);
    sqlite3_busy_timeout(self->database, BUSY_PATIENCE_MS);
    sqlite3_db_config(self->database, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    return true;
}

void store_file_close(store_file *self) {
    for (sqlite3_stmt *each; self->database && (each = sqlite3_next_stmt(self->database, NULL));)
        sqlite3_finalize(each);
    sqlite3_close(self->database);
    if (self->lock >= 0) close(self->lock);
}

bool store_file_report_damage(store_file *self, const char *part) {
    self->is_damaged = true;
    error_write(self->fault, "the store %s is damaged%s%s; restore it from a backup", self->path,
                part ? " in its " : ", or is no database", part ? part : "");
    return false;
}

/* SQLite keeps no errno from a commit, but the thread still has it. */
bool store_file_explain_deed(store_file *self, const char *deed) {
    bool is_of_disk = errno == EFBIG || errno == EDQUOT || errno == EROFS || errno == EIO;
    int cause = is_of_disk ? errno : sqlite3_system_errno(self->database);
    int code = sqlite3_errcode(self->database);
    if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB)
        return store_file_report_damage(self, NULL);
    bool has_cause = cause && (code == SQLITE_IOERR || code == SQLITE_CANTOPEN);
    /* Short of memory, SQLite's own text may blame a file. */
    const char *text = code == SQLITE_NOMEM ? sqlite3_errstr(code) : sqlite3_errmsg(self->database);
    error_write(self->fault, "can't %s the store %s: %s%s%s", deed, self->path, text,
                has_cause ? ": " : "", has_cause ? strerrordesc_np(cause) : "");
    errno = 0;
    return false;
}

bool store_file_explain(store_file *self) {
    return store_file_explain_deed(self, "use");
}

bool store_file_run(store_file *self, const char *sql) {
    return sqlite3_exec(self->database, sql, NULL, NULL, NULL) == SQLITE_OK ||
           store_file_explain(self);
}

bool store_file_read_number(store_file *self, const char *sql, int64_t *number) {
    sqlite3_stmt *query;
    int result = sqlite3_prepare_v2(self->database, sql, -1, &query, NULL);
    if (result == SQLITE_OK) result = sqlite3_step(query);
    *number = result == SQLITE_ROW ? sqlite3_column_int64(query, 0) : 0;
    if (result == SQLITE_DONE) {
        store_file_report_damage(self, NULL);
    } else if (result != SQLITE_ROW) {
        store_file_explain(self);
    }
    sqlite3_finalize(query);
    return result == SQLITE_ROW;
}

void store_file_roll_back(store_file *self) {
    if (!sqlite3_get_autocommit(self->database))
        sqlite3_exec(self->database, "ROLLBACK", NULL, NULL, NULL);
}

bool store_file_prepare(store_file *self, const char *const *sql, sqlite3_stmt **statements,
                        size_t count) {
    for (size_t i = 0; i < count; i++) {
        int result = sqlite3_prepare_v2(self->database, sql[i], -1, &statements[i], NULL);
        if (result == SQLITE_ERROR) return store_file_report_damage(self, "list of tables");
        if (result != SQLITE_OK) return store_file_explain(self);
    }
    return true;
}

bool store_file_finish(store_file *self, sqlite3_stmt *statement, int result) {
    bool is_done = result == SQLITE_DONE || result == SQLITE_ROW || store_file_explain(self);
    sqlite3_reset(statement);
    return is_done;
}

bool sync_path(const char *path) {
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    bool is_synced = fd >= 0 && fsync(fd) == 0;
    if (fd >= 0) close(fd);
    return is_synced;
}

bool sync_parent(const char *path) {
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", path);
    return sync_path(dirname(copy));
}

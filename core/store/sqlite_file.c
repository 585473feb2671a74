/* Opens the file only once it is known to be a store of this format, and copies it. */
#include "store/sqlite_file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "base/retry_in_use.h"
#include "common/check.h"
#include "common/error.h"

#define FILE_NAME "store.db"
#define LOCK_NAME "store.lock"
#define DRAFT_ENDING "-new"

enum { APPLICATION_ID = 0x54594431 /* "TYD1" */, FORMAT = 1 };

/* A check reads every page, so a larger file's damage is found only as it is met. */
enum { CHECKED_SIZE_MAX = 256 << 20, BUSY_PATIENCE_MS = 1000 };

static const char schema[] =
    "BEGIN;"
    "CREATE TABLE entries (space INTEGER NOT NULL, key BLOB NOT NULL, version INTEGER NOT NULL,"
    " value BLOB NOT NULL, PRIMARY KEY (space, key)) WITHOUT ROWID;"
    "CREATE TABLE counters (last_version INTEGER NOT NULL);"
    "INSERT INTO counters VALUES (0);"
    "PRAGMA application_id = 0x54594431;"
    "PRAGMA user_version = 1;"
    "COMMIT";

static const char settings[] = "PRAGMA journal_mode = WAL;"
                               "PRAGMA synchronous = FULL;"
                               "PRAGMA journal_size_limit = 67108864";

static bool report_damage(const store_file *self, tyd_error *error) {
    error_write(error, "the store %s is damaged, or is no database; restore it from a backup",
                self->path);
    return false;
}

/* SQLite keeps no errno from a commit, but the thread still has it. */
static bool explain(const store_file *self, const char *deed, tyd_error *error) {
    bool is_of_disk = errno == EFBIG || errno == EDQUOT || errno == EROFS || errno == EIO;
    int cause = is_of_disk ? errno : sqlite3_system_errno(self->database);
    int code = sqlite3_errcode(self->database);
    if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB) return report_damage(self, error);
    bool has_cause = cause && (code == SQLITE_IOERR || code == SQLITE_CANTOPEN);
    error_write(error, "can't %s the store %s: %s%s%s", deed, self->path,
                sqlite3_errmsg(self->database), has_cause ? ": " : "",
                has_cause ? strerrordesc_np(cause) : "");
    errno = 0;
    return false;
}

bool store_file_explain(const store_file *self, tyd_error *error) {
    return explain(self, "use", error);
}

static bool sync_path(const char *path) {
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    bool is_synced = fd >= 0 && fsync(fd) == 0;
    if (fd >= 0) close(fd);
    return is_synced;
}

static bool sync_parent(const char *path) {
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", path);
    return sync_path(dirname(copy));
}

/* False, with errno, if one is missing and can't be made. */
static bool make_folders(const char *folder) {
    char path[PATH_MAX];
    for (size_t end = 1; end <= strlen(folder); end++) {
        if (folder[end] != '/' && folder[end] != '\0') continue;
        snprintf(path, sizeof path, "%.*s", (int)end, folder);
        if (access(path, F_OK) == 0) continue;
        if (mkdir(path, S_IRWXU | S_IRGRP | S_IXGRP) != 0 && errno != EEXIST) return false;
        sync_parent(path);
    }
    return true;
}

static bool take_lock(int fd) {
    for (int tries = 0; flock(fd, LOCK_EX | LOCK_NB) != 0;) {
        if (errno != EWOULDBLOCK || !retry_in_use(&tries)) return false;
    }
    return true;
}

static bool lock_folder(store_file *self, const char *folder, tyd_error *error) {
    char path[PATH_MAX];
    if (snprintf(path, sizeof path, "%s/" LOCK_NAME, folder) >= PATH_MAX) {
        error_write(error, "the data folder's path is too long");
        return false;
    }
    if (make_folders(folder) && faccessat(AT_FDCWD, folder, W_OK, AT_EACCESS) == 0)
        self->lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (self->lock >= 0 && take_lock(self->lock)) return true;
    if (errno == EWOULDBLOCK) {
        error_write(
            error,
            "another server is using the data folder %s; stop it, or choose another with --data",
            folder);
    } else {
        error_write(error, "can't make or write in the data folder %s: %s", folder,
                    strerrordesc_np(errno));
    }
    return false;
}

static bool read_number(const store_file *self, const char *sql, int64_t *number,
                        tyd_error *error) {
    sqlite3_stmt *query;
    bool has_row = sqlite3_prepare_v2(self->database, sql, -1, &query, NULL) == SQLITE_OK &&
                   sqlite3_step(query) == SQLITE_ROW;
    *number = has_row ? sqlite3_column_int64(query, 0) : 0;
    if (!has_row) store_file_explain(self, error);
    sqlite3_finalize(query);
    return has_row;
}

static bool check_contents(const store_file *self, tyd_error *error) {
    int64_t tables, application, format, faults = 0;
    if (!read_number(self, "SELECT count(*) FROM sqlite_schema", &tables, error) ||
        !read_number(self, "PRAGMA application_id", &application, error) ||
        !read_number(self, "PRAGMA user_version", &format, error))
        return false;
    if (tables == 0 && application == 0) {
        error_write(error,
                    "the store %s is empty, as if a copy was cut short; restore it from a backup, "
                    "or remove it to begin afresh",
                    self->path);
        return false;
    }
    if (application != APPLICATION_ID) {
        error_write(error, "%s is a database, but not Tickyard's store; choose another data folder",
                    self->path);
        return false;
    }
    if (format != FORMAT) {
        error_write(
            error,
            "the store %s has format %lld, and this release reads format %d; run a later release",
            self->path, (long long)format, FORMAT);
        return false;
    }
    struct stat facts;
    if (stat(self->path, &facts) == 0 && facts.st_size <= CHECKED_SIZE_MAX &&
        !read_number(self, "SELECT count(*) FROM pragma_quick_check(1) WHERE quick_check != 'ok'",
                     &faults, error))
        return false;
    return faults == 0 || report_damage(self, error);
}

static bool run(const store_file *self, const char *sql, tyd_error *error) {
    return sqlite3_exec(self->database, sql, NULL, NULL, NULL) == SQLITE_OK ||
           store_file_explain(self, error);
}

/* A path that is not absolute gets a "./", so that SQLite can't take it for a URI. */
static void name_file(store_file *self, const char *folder) {
    *self = (store_file){.lock = -1, .path = ":memory:"};
    if (folder)
        snprintf(self->path, sizeof self->path, "%s%s/" FILE_NAME, folder[0] == '/' ? "" : "./",
                 folder);
}

static bool connect_to(store_file *self, int flags, tyd_error *error) {
    if (sqlite3_open_v2(self->path, &self->database, flags | SQLITE_OPEN_NOMUTEX, NULL) !=
        SQLITE_OK)
        return store_file_explain(self, error);
    sqlite3_busy_timeout(self->database, BUSY_PATIENCE_MS);
    sqlite3_db_config(self->database, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    return true;
}

static bool has_bytes(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 && facts.st_size > 0;
}

/* A backup's header says so until a server has opened it. */
static bool keeps_no_log(const char *path) {
    enum { JOURNAL_KIND_AT = 18, ROLLBACK_JOURNAL = 1 };
    unsigned char kind = 0;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    bool is_read = fd >= 0 && pread(fd, &kind, sizeof kind, JOURNAL_KIND_AT) == sizeof kind;
    if (fd >= 0) close(fd);
    return is_read && kind == ROLLBACK_JOURNAL;
}

/* With no file, SQLite would start afresh and throw the log away. With a backup in the file's
 * place, it would mix the log's pages into that. */
static bool has_orphaned_log(const store_file *self, tyd_error *error) {
    char log[PATH_MAX + sizeof "-wal"];
    snprintf(log, sizeof log, "%s-wal", self->path);
    if (!has_bytes(log)) return false;
    if (!has_bytes(self->path)) {
        error_write(
            error,
            "%s is there, but its store is missing or empty; put that back, or remove this too",
            log);
        return true;
    }
    if (!keeps_no_log(self->path)) return false;
    error_write(error, "%s is left from another store than the backup beside it; move it away",
                log);
    return true;
}

/* SQLite would open it for reading, and make a log that is read-only too. */
static bool has_read_only_file(const store_file *self, tyd_error *error) {
    static const char *const endings[] = {"", "-wal", "-shm"};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        char path[PATH_MAX + sizeof "-wal"];
        snprintf(path, sizeof path, "%s%s", self->path, endings[i]);
        if (faccessat(AT_FDCWD, path, R_OK | W_OK, AT_EACCESS) == 0 || errno == ENOENT) continue;
        error_write(error, "can't write in the store's file %s: %s", path, strerrordesc_np(errno));
        return true;
    }
    return false;
}

static bool create(store_file *self, tyd_error *error) {
    return connect_to(self, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, error) &&
           run(self, schema, error);
}

/* It gets its name only once it is whole, so that no crash leaves an empty one. */
static bool create_if_missing(const store_file *self, tyd_error *error) {
    if (lstat(self->path, &(struct stat){0}) == 0 || errno != ENOENT) return true;
    store_file draft = {.lock = -1};
    snprintf(draft.path, sizeof draft.path, "%.*s" DRAFT_ENDING,
             (int)(sizeof draft.path - sizeof DRAFT_ENDING), self->path);
    unlink(draft.path);
    bool is_made = create(&draft, error);
    store_file_close(&draft);
    if (is_made && rename(draft.path, self->path) == 0 && sync_parent(self->path)) return true;
    if (is_made)
        error_write(error, "can't make the store %s: %s", self->path, strerrordesc_np(errno));
    unlink(draft.path);
    return false;
}

bool store_file_open(store_file *self, const char *folder, tyd_error *error) {
    name_file(self, folder);
    if (!folder) return create(self, error);
    if (!lock_folder(self, folder, error) || has_read_only_file(self, error) ||
        has_orphaned_log(self, error) || !create_if_missing(self, error) ||
        !connect_to(self, SQLITE_OPEN_READWRITE, error) || !check_contents(self, error) ||
        !run(self, settings, error))
        return false;
    sqlite3_db_config(self->database, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, NULL);
    return true;
}

void store_file_close(store_file *self) {
    sqlite3_close(self->database);
    if (self->lock >= 0) close(self->lock);
}

static bool copy_into(const store_file *self, const char *path, tyd_error *error) {
    sqlite3_stmt *copy;
    bool is_done =
        sqlite3_prepare_v2(self->database, "VACUUM INTO ?", -1, &copy, NULL) == SQLITE_OK &&
        sqlite3_bind_text(copy, 1, path, -1, SQLITE_STATIC) == SQLITE_OK &&
        sqlite3_step(copy) == SQLITE_DONE;
    if (!is_done) explain(self, "copy", error);
    sqlite3_finalize(copy);
    return is_done;
}

static tyd_status refuse_target(const char *path, tyd_error *error) {
    return FAIL(error, errno == EEXIST ? TYD_EXISTS : TYD_STORE_FAILED,
                "can't write the backup %s: %s", path, strerrordesc_np(errno));
}

/* Each way refuses to overwrite, and some file systems have only one of them. */
static bool give_name(const char *draft, const char *path) {
    return renameat2(AT_FDCWD, draft, AT_FDCWD, path, RENAME_NOREPLACE) == 0 ||
           link(draft, path) == 0;
}

/* The copy gets its name only once it is whole. */
tyd_status sqlite_back_up(const char *folder, const char *path, tyd_error *error) {
    store_file source;
    name_file(&source, folder);
    if (!folder) return FAIL(error, TYD_NOT_FOUND, "the store is in memory, and has no backups");
    if (access(source.path, F_OK) != 0)
        return FAIL(error, TYD_NOT_FOUND, "there is no store to back up in %s", folder);
    if (access(path, F_OK) == 0)
        return FAIL(error, TYD_EXISTS, "%s exists already; give a new name", path);
    char draft[PATH_MAX + sizeof "./.XXXXXX"];
    snprintf(draft, sizeof draft, "%s%s.XXXXXX", path[0] == '/' ? "" : "./", path);
    int fd = mkostemp(draft, O_CLOEXEC);
    if (fd < 0) return refuse_target(path, error);
    close(fd);

    bool is_copied =
        connect_to(&source, SQLITE_OPEN_READONLY, error) && copy_into(&source, draft, error);
    store_file_close(&source);
    tyd_status status = is_copied ? TYD_OK : TYD_STORE_FAILED;
    if (is_copied && !(sync_path(draft) && give_name(draft, path) && sync_parent(path)))
        status = refuse_target(path, error);
    unlink(draft);
    return status;
}

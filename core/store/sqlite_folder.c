/* Opens the file only once it is known to be a store of a format that this release reads. */
#include "store/sqlite_folder.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "base/retry_in_use.h"
#include "common/check.h"
#include "common/error.h"
#include "store/sqlite_copy.h"
#include "store/sqlite_format.h"

#define LOCK_NAME "store.lock"
#define DRAFT_ENDING "-new"

/* A check reads every page, so a larger file's damage is found only as it is met. */
enum { CHECKED_SIZE_MAX = 256 << 20 };

/* Some builds of SQLite would write zeros over each row of the journal that is removed. */
static const char settings[] = "PRAGMA journal_mode = WAL;"
                               "PRAGMA synchronous = FULL;"
                               "PRAGMA secure_delete = FAST;"
                               "PRAGMA cache_size = -16384;"
                               "PRAGMA journal_size_limit = 67108864";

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

static bool lock_folder(store_file *self, const char *folder) {
    char path[PATH_MAX];
    if (snprintf(path, sizeof path, "%s/" LOCK_NAME, folder) >= PATH_MAX) {
        error_write(self->fault, "the data folder's path is too long");
        return false;
    }
    if (make_folders(folder) && faccessat(AT_FDCWD, folder, W_OK, AT_EACCESS) == 0)
        self->lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (self->lock >= 0 && take_lock(self->lock)) return true;
    if (errno == EWOULDBLOCK) {
        error_write(
            self->fault,
            "another server is using the data folder %s; stop it, or choose another with --data",
            folder);
    } else {
        error_write(self->fault, "can't make or write in the data folder %s: %s", folder,
                    strerrordesc_np(errno));
    }
    return false;
}

static bool read_format(store_file *self, int64_t *format) {
    int64_t tables, application;
    if (!store_file_read_number(self, "SELECT count(*) FROM sqlite_schema", &tables) ||
        !store_file_read_number(self, "PRAGMA application_id", &application) ||
        !store_file_read_number(self, "PRAGMA user_version", format))
        return false;
    if (tables == 0 && application == 0) {
        error_write(self->fault,
                    "the store %s is empty, as if a copy was cut short; restore it from a backup, "
                    "or remove it to begin afresh",
                    self->path);
        return false;
    }
    if (application != APPLICATION_ID) {
        error_write(self->fault,
                    "%s is a database, but not Tickyard's store; choose another data folder",
                    self->path);
        return false;
    }
    if (*format > FORMAT) {
        error_write(
            self->fault,
            "the store %s has format %lld, and this release reads format %d; run a later release",
            self->path, (long long)*format, FORMAT);
        return false;
    }
    return *format >= FIRST_FORMAT || store_file_report_damage(self, NULL);
}

/* Unlike quick_check, this compares the index with the rows. */
static bool check_structure(store_file *self) {
    static const char sql[] =
        "SELECT count(*) FROM pragma_integrity_check(1) WHERE integrity_check != 'ok'";
    struct stat facts;
    int64_t faults = 0;
    if (stat(self->path, &facts) == 0 && facts.st_size <= CHECKED_SIZE_MAX &&
        !store_file_read_number(self, sql, &faults))
        return false;
    return faults == 0 || store_file_report_damage(self, NULL);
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
static bool has_orphaned_log(const store_file *self) {
    char log[PATH_MAX + sizeof "-wal"];
    snprintf(log, sizeof log, "%s-wal", self->path);
    if (!has_bytes(log)) return false;
    if (!has_bytes(self->path)) {
        error_write(
            self->fault,
            "%s is there, but its store is missing or empty; put that back, or remove this too",
            log);
        return true;
    }
    if (!keeps_no_log(self->path)) return false;
    error_write(self->fault,
                "%s is left from another store than the backup beside it; move it away", log);
    return true;
}

/* SQLite would open it for reading, and make a log that is read-only too. */
static bool has_read_only_file(const store_file *self) {
    static const char *const endings[] = {"", "-wal", "-shm"};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        char path[PATH_MAX + sizeof "-wal"];
        snprintf(path, sizeof path, "%s%s", self->path, endings[i]);
        if (faccessat(AT_FDCWD, path, R_OK | W_OK, AT_EACCESS) == 0 || errno == ENOENT) continue;
        error_write(self->fault, "can't write in the store's file %s: %s", path,
                    strerrordesc_np(errno));
        return true;
    }
    return false;
}

static bool create(store_file *self) {
    return store_file_connect(self, self->path, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE) &&
           format_create(self);
}

/* It gets its name only once it is whole, so that no crash leaves an empty one. */
static bool create_if_missing(const store_file *self) {
    if (lstat(self->path, &(struct stat){0}) == 0 || errno != ENOENT) return true;
    store_file draft = {.fault = self->fault, .lock = -1};
    snprintf(draft.path, sizeof draft.path, "%.*s" DRAFT_ENDING,
             (int)(sizeof draft.path - sizeof DRAFT_ENDING), self->path);
    unlink(draft.path);
    bool is_made = create(&draft);
    store_file_close(&draft);
    if (is_made && rename(draft.path, self->path) == 0 && sync_parent(self->path)) return true;
    if (is_made)
        error_write(self->fault, "can't make the store %s: %s", self->path, strerrordesc_np(errno));
    unlink(draft.path);
    return false;
}

static bool convert(store_file *self) {
    if (store_file_keep_copy(self) && store_file_run(self, settings) && format_convert(self))
        return true;
    if (self->fault && !self->is_damaged) {
        tyd_error cause = *self->fault;
        error_write(self->fault,
                    "the store still has format 1, and has lost nothing; converting it takes free "
                    "room of about 4 times its size: %s",
                    cause.message);
    }
    return false;
}

bool store_file_open(store_file *self, const char *folder, tyd_error *fault) {
    int64_t format;
    store_file_name(self, folder, fault);
    if (!folder) return create(self);
    if (!lock_folder(self, folder) || has_read_only_file(self) || has_orphaned_log(self) ||
        !create_if_missing(self) || !store_file_connect(self, self->path, SQLITE_OPEN_READWRITE) ||
        !read_format(self, &format) || !check_structure(self))
        return false;
    return format == FORMAT ? store_file_run(self, settings) : convert(self);
}

void store_file_accept(store_file *self) {
    sqlite3_db_config(self->database, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, NULL);
}

static bool has_companion(const store_file *self, const char *ending) {
    char path[PATH_MAX + sizeof "-wal"];
    snprintf(path, sizeof path, "%s%s", self->path, ending);
    return access(path, F_OK) == 0;
}

/* Even a read-only connection would make the log and its index, or rebuild that. Where one is
 * missing, no server has the store open, so it is read with no locks and an index in memory. */
static bool connect_to_read(store_file *self) {
    bool has_log = has_companion(self, "-wal");
    self->is_unguarded = !has_log || !has_companion(self, "-shm");
    char uri[3 * PATH_MAX + sizeof "file:?readonly_shm=1"] = "file:", *end = uri + strlen(uri);
    for (const char *at = self->path; *at; at++) end += sprintf(end, "%%%02x", (unsigned char)*at);
    sprintf(end, "?%s",
            !has_log             ? "immutable=1"
            : self->is_unguarded ? "vfs=unix-none"
                                 : "readonly_shm=1");
    return store_file_connect(self, uri, SQLITE_OPEN_READONLY | SQLITE_OPEN_URI) &&
           (!self->is_unguarded || store_file_run(self, "PRAGMA locking_mode = EXCLUSIVE"));
}

bool store_file_open_to_read(store_file *self, const char *folder, tyd_error *fault) {
    struct stat facts = {0};
    int64_t format = 0;
    store_file_name(self, folder, fault);
    if (folder && (stat(self->path, &facts) == 0 || errno != ENOENT)) {
        self->changed_at = facts.st_mtim;
        if (!connect_to_read(self) || !store_file_run(self, "BEGIN") || !read_format(self, &format))
            return false;
    }
    if (format == FORMAT) return true;
    store_file_close(self);
    return store_file_open(self, NULL, fault);
}

bool store_file_is_unchanged(store_file *self) {
    struct stat facts;
    if (!self->is_unguarded ||
        (stat(self->path, &facts) == 0 && facts.st_mtim.tv_sec == self->changed_at.tv_sec &&
         facts.st_mtim.tv_nsec == self->changed_at.tv_nsec))
        return true;
    error_write(self->fault, "the store %s was changed while it was read; try again", self->path);
    return false;
}

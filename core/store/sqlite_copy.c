/* Copies the store whole: as a backup, or before a conversion. */
#include "store/sqlite_copy.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/error.h"

enum { COPIES_MAX = 1000, COMPARED_BYTES = 8192 };

static bool copy_into(store_file *self, const char *path) {
    sqlite3_stmt *copy;
    bool is_done =
        sqlite3_prepare_v2(self->database, "VACUUM INTO ?", -1, &copy, NULL) == SQLITE_OK &&
        sqlite3_bind_text(copy, 1, path, -1, SQLITE_STATIC) == SQLITE_OK &&
        sqlite3_step(copy) == SQLITE_DONE;
    if (!is_done) store_file_explain_deed(self, "copy");
    sqlite3_finalize(copy);
    return is_done;
}

tyd_status backup_refuse(const char *path, tyd_error *error) {
    return FAIL(error, errno == EEXIST ? TYD_EXISTS : TYD_STORE_FAILED,
                "can't write the backup %s: %s", path, strerrordesc_np(errno));
}

tyd_status backup_check_name(const char *path, tyd_error *error) {
    if (access(path, F_OK) != 0) return TYD_OK;
    return FAIL(error, TYD_EXISTS, "%s exists already; give a new name", path);
}

/* Each way refuses to overwrite, and some file systems have only one of them. */
static bool give_name(const char *draft, const char *path) {
    return renameat2(AT_FDCWD, draft, AT_FDCWD, path, RENAME_NOREPLACE) == 0 ||
           link(draft, path) == 0;
}

/* The copy gets its name only once it is whole. */
tyd_status sqlite_back_up(const char *folder, const char *path, tyd_error *error) {
    store_file source;
    store_file_name(&source, folder, error);
    if (!folder) return FAIL(error, TYD_NOT_FOUND, "the store is in memory, and has no backups");
    if (access(source.path, F_OK) != 0)
        return FAIL(error, TYD_NOT_FOUND, "there is no store to back up in %s", folder);
    TYD_TRY(backup_check_name(path, error));
    char draft[PATH_MAX + sizeof "./.XXXXXX"];
    snprintf(draft, sizeof draft, "%s%s.XXXXXX", path[0] == '/' ? "" : "./", path);
    int fd = mkostemp(draft, O_CLOEXEC);
    if (fd < 0) return backup_refuse(path, error);
    close(fd);

    bool is_copied =
        store_file_connect(&source, source.path, SQLITE_OPEN_READONLY) && copy_into(&source, draft);
    store_file_close(&source);
    tyd_status status = is_copied ? TYD_OK : TYD_STORE_FAILED;
    if (is_copied && !(sync_path(draft) && give_name(draft, path) && sync_parent(path)))
        status = backup_refuse(path, error);
    unlink(draft);
    return status;
}

static bool are_alike(const char *one_path, const char *other_path) {
    FILE *one = fopen(one_path, "re"), *other = fopen(other_path, "re");
    bool is_same = one && other;
    for (size_t size = COMPARED_BYTES; is_same && size == COMPARED_BYTES;) {
        char these[COMPARED_BYTES], those[COMPARED_BYTES];
        size = fread(these, 1, sizeof these, one);
        is_same = fread(those, 1, sizeof those, other) == size && !ferror(one) && !ferror(other) &&
                  memcmp(these, those, size) == 0;
    }
    if (one) fclose(one);
    if (other) fclose(other);
    return is_same;
}

/* A conversion that was cut short has left the same copy. One of another store keeps its name. */
static bool name_copy(const store_file *self, const char *draft) {
    for (int number = 1; number <= COPIES_MAX; number++) {
        char path[PATH_MAX + sizeof ".format1.-2147483648"];
        snprintf(path, sizeof path, "%s.format1", self->path);
        if (number > 1) snprintf(path, sizeof path, "%s.format1.%d", self->path, number);
        if (lstat(path, &(struct stat){0}) != 0) return give_name(draft, path);
        if (are_alike(draft, path)) return sync_path(path);
    }
    errno = EEXIST;
    return false;
}

static void remove_draft(const char *draft) {
    char journal[PATH_MAX + sizeof ".format1-new-journal"];
    snprintf(journal, sizeof journal, "%s-journal", draft);
    unlink(draft);
    unlink(journal);
}

bool store_file_keep_copy(store_file *self) {
    char draft[PATH_MAX + sizeof ".format1-new"];
    snprintf(draft, sizeof draft, "%s.format1-new", self->path);
    remove_draft(draft);
    bool is_copied = copy_into(self, draft);
    bool is_kept = is_copied && sync_path(draft) && name_copy(self, draft) && sync_parent(draft);
    if (is_copied && !is_kept)
        error_write(self->fault, "can't write %s.format1: %s", self->path, strerrordesc_np(errno));
    remove_draft(draft);
    return is_kept;
}

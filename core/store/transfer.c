/* Chooses and opens what is copied. */
#include "store/transfer.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "common/error.h"
#include "store/copy.h"
#include "store/copy_mark.h"
#include "store/sqlite_copy.h"

static void remove_folder(const char *folder) {
    static const char *const names[] = {"store.db", "store.db-wal", "store.db-shm", "store.lock"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        char path[PATH_MAX];
        if (snprintf(path, sizeof path, "%s/%s", folder, names[i]) < PATH_MAX) unlink(path);
    }
    rmdir(folder);
}

/* By way of a data folder beside it, so that it is a backup like any other. */
static tyd_status back_up_database(const struct store *self, const char *path, tyd_error *error) {
    TYD_TRY(backup_check_name(path, error));
    char folder[PATH_MAX + sizeof ".XXXXXX"];
    snprintf(folder, sizeof folder, "%s.XXXXXX", path);
    if (!mkdtemp(folder)) return backup_refuse(path, error);
    struct backend *source = store_open_to_read(self, error);
    tyd_status status = source ? copy_entries(source, folder, NULL, error) : TYD_STORE_FAILED;
    if (source) source->ops->close(source);
    if (status == TYD_OK) status = sqlite_back_up(folder, path, error);
    remove_folder(folder);
    return status;
}

tyd_status store_back_up(const struct store *self, const char *path, tyd_error *error) {
    return self->url ? back_up_database(self, path, error)
                     : sqlite_back_up(self->folder, path, error);
}

/* It makes no store, and keeps servers out. A folder of format 1 is converted. */
static struct backend *open_source(const char *place, tyd_error *error) {
    if (is_database_url(place)) {
        database_def def = {place, .only_reads = true, DATABASE_TIMEOUT, .must_be_idle = true};
        return store_open_database(&def, error);
    }
    store_file file;
    store_file_name(&file, place, error);
    if (access(file.path, F_OK) == 0 || errno != ENOENT) return copy_open(place, error);
    error_write(error, "there is no store in %s", place);
    return NULL;
}

static bool is_place(const char *text) {
    return text && text[0] && strcmp(text, TYD_IN_MEMORY) != 0 &&
           (is_database_url(text) || !strstr(text, "://"));
}

tyd_status tyd_store_copy(const char *from, const char *to, tyd_store_counts *counts,
                          tyd_error *error) {
    if (!is_place(from) || !is_place(to))
        return FAIL(error, TYD_INVALID,
                    "a copy's source and target are each a data folder, or a postgresql:// URL");
    if (strcmp(from, to) == 0) return FAIL(error, TYD_INVALID, "the source is the target");
    struct backend *source = copy_mark_refuse(open_source(from, error), error);
    if (!source) return TYD_STORE_FAILED;
    tyd_status status = copy_entries(source, to, counts, error);
    source->ops->close(source);
    return status;
}

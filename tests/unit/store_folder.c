/* Makes, saves and restores a test's data folder. */
#include "store_folder.h"

#include <criterion/criterion.h>
#include <dirent.h>
#include <limits.h>
#include <sqlite3.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/check.h"

/* With marks that mean something in a URI. */
char folder[] = "/tmp/tickyard store?%41#-XXXXXX";

static const char *path_of(const char *name) {
    static char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return path;
}

void folder_make(void) {
    cr_assert(mkdtemp(folder));
}

static void remove_files(void) {
    DIR *listing = opendir(folder);
    CHECK(listing);
    for (const struct dirent *each; (each = readdir(listing));) unlink(path_of(each->d_name));
    closedir(listing);
}

void folder_remove(void) {
    remove_files();
    rmdir(folder);
}

saved_folder folder_save(void) {
    saved_folder saved = {0};
    DIR *listing = opendir(folder);
    CHECK(listing);
    for (const struct dirent *each; (each = readdir(listing));) {
        if (each->d_name[0] == '.') continue;
        CHECK(saved.count < COUNT_OF(saved.files));
        struct saved_file *copy = &saved.files[saved.count++];
        snprintf(copy->name, sizeof copy->name, "%.31s", each->d_name);
        struct stat facts;
        FILE *file = fopen(path_of(copy->name), "r");
        CHECK(file && fstat(fileno(file), &facts) == 0);
        copy->size = (size_t)facts.st_size;
        copy->bytes = malloc(copy->size + 1);
        CHECK(copy->bytes && fread(copy->bytes, 1, copy->size, file) == copy->size);
        fclose(file);
    }
    closedir(listing);
    return saved;
}

void folder_restore(const saved_folder *saved) {
    remove_files();
    for (const struct saved_file *each = saved->files; each < saved->files + saved->count; each++) {
        FILE *file = fopen(path_of(each->name), "w");
        CHECK(file && fwrite(each->bytes, 1, each->size, file) == each->size && fclose(file) == 0);
    }
}

void saved_folder_free(saved_folder *saved) {
    for (size_t i = 0; i < saved->count; i++) free(saved->files[i].bytes);
}

struct saved_file *saved_file_named(saved_folder *saved, const char *name) {
    for (size_t i = 0; i < saved->count; i++) {
        if (strcmp(saved->files[i].name, name) == 0) return &saved->files[i];
    }
    return NULL;
}

void crash(struct backend *store) {
    saved_folder saved = folder_save();
    store->ops->close(store);
    folder_restore(&saved);
    saved_folder_free(&saved);
}

static int take_number(void *number, int count, char **columns, char **names) {
    *(int64_t *)number = columns[0] ? strtoll(columns[0], NULL, 10) : 0;
    return 0;
}

int64_t folder_query(const char *sql) {
    sqlite3 *database;
    int64_t number = 0;
    CHECK(sqlite3_open(path_of("store.db"), &database) == SQLITE_OK);
    int result = sqlite3_exec(database, sql, take_number, &number, NULL);
    cr_assert_eq(result, SQLITE_OK, "%s: %s", sql, sqlite3_errmsg(database));
    sqlite3_close(database);
    return number;
}

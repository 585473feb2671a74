/* Marks files and folders. */
#include "file_marks.h"

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/random.h"
#include "common/check.h"

enum { LEVELS_MAX = 8, ENTRIES_MAX = 4096 };

static uint64_t mark_in(int folder, const char *path) {
    struct stat file;
    if (!path || fstatat(folder, path, &file, 0) != 0) return NO_FILE;
    if (file.st_size == 0 && !S_ISDIR(file.st_mode)) return NO_FILE;
    const uint64_t facts[] = {file.st_dev, file.st_ino, (uint64_t)file.st_size,
                              (uint64_t)file.st_ctim.tv_sec, (uint64_t)file.st_ctim.tv_nsec};
    uint64_t mark = 0;
    for (size_t i = 0; i < COUNT_OF(facts); i++) mark = hash_mix(mark + facts[i]);
    return mark | 1;
}

uint64_t mark_of_file(const char *path) {
    return mark_in(AT_FDCWD, path);
}

/* Editors keep their locks and drafts beside the file. */
static bool is_draft(const char *name) {
    return strchr(".~", name[0]) || strchr("~#", name[strlen(name) - 1]);
}

uint64_t mark_of_folder(const char *path) {
    DIR *listing = path ? opendir(path) : NULL;
    if (!listing) return NO_FILE;
    uint64_t mark = 0;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        if (!is_draft(entry->d_name)) mark += mark_in(dirfd(listing), entry->d_name);
    }
    closedir(listing);
    return mark;
}

static bool is_script(const char *name) {
    return fnmatch("*.lua", name, 0) == 0 || fnmatch("*.proto", name, 0) == 0;
}

static uint64_t mark_of_tree(int parent, const char *path, int levels, int *entries_left) {
    int folder = openat(parent, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *listing = folder >= 0 ? fdopendir(folder) : NULL;
    if (!listing) {
        if (folder >= 0) close(folder);
        return NO_FILE;
    }
    uint64_t mark = 0;
    const struct dirent *entry;
    for (; *entries_left > 0 && (entry = readdir(listing)); --*entries_left) {
        if (!is_draft(entry->d_name) && is_script(entry->d_name))
            mark += mark_in(folder, entry->d_name);
    }
    rewinddir(listing);
    while (levels > 0 && *entries_left > 0 && (entry = readdir(listing))) {
        if (entry->d_type != DT_REG && !is_draft(entry->d_name))
            mark += mark_of_tree(folder, entry->d_name, levels - 1, entries_left);
    }
    closedir(listing);
    return mark;
}

uint64_t mark_of_scripts(const char *path) {
    return mark_of_tree(AT_FDCWD, path, LEVELS_MAX, &(int){ENTRIES_MAX});
}

bool watched_is_due(watched *self, uint64_t mark) {
    bool has_settled = mark == self->seen;
    self->seen = mark;
    if (!has_settled || mark == self->tried || mark == NO_FILE) return false;
    self->tried = mark;
    return true;
}

/* Walks a folder of zones. */
#include "calendar/tz_database.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/check.h"

enum { ZONES_MAX = 4096, FILE_SIZE_MAX = 32 << 10, DEPTH_MAX = 3 };

const char *tz_database_folder(void) {
    const char *folder = secure_getenv("TZDIR");
    return folder && folder[0] ? folder : "/usr/share/zoneinfo";
}

/* Apart from its caller, so that the buffer is not on the stack once for each level. */
static NOINLINE bool add_file(tz_database *self, int fd, const char *name) {
    char file[FILE_SIZE_MAX];
    ssize_t size = read(fd, file, sizeof file);
    if (size <= 0 || self->count == ZONES_MAX) return true;

    tz_entry *entry = &self->entries[self->count];
    tyd_status status = time_zone_parse(&entry->zone, tyd_bytes_of(file, (size_t)size));
    snprintf(entry->name, sizeof entry->name, "%s", name);
    self->count += status == TYD_OK;
    return status != TYD_NO_MEMORY;
}

/* "posix" repeats the whole folder, and "right" does so with leap seconds. */
static bool is_wanted(const char *name) {
    return name[0] != '.' && strcmp(name, "posix") != 0 && strcmp(name, "right") != 0;
}

/* Adds the file or folder `path` in `parent`, which `name` is the name of. */
static bool add(tz_database *self, int parent, const char *path, const char *name, int depth) {
    int fd = openat(parent, path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0) return true;
    DIR *folder = depth < DEPTH_MAX ? fdopendir(fd) : NULL;
    bool lacks_memory = depth < DEPTH_MAX && !folder && errno == ENOMEM;
    bool has_memory = folder || (!lacks_memory && add_file(self, fd, name));

    for (struct dirent *item; folder && has_memory && (item = readdir(folder));) {
        char inner[ZONE_NAME_MAX + 1];
        int length = snprintf(inner, sizeof inner, "%s%s%s", name, depth ? "/" : "", item->d_name);
        if (length > ZONE_NAME_MAX || !is_wanted(item->d_name)) continue;
        has_memory = add(self, fd, item->d_name, inner, depth + 1);
    }
    if (folder) {
        closedir(folder);
    } else {
        close(fd);
    }
    return has_memory;
}

/* An entry starts with its name, so a name alone can stand for one. */
static int compare_names(const void *left, const void *right) {
    return strcmp(left, right);
}

bool tz_database_load(tz_database *self, const char *folder) {
    self->entries = malloc(ZONES_MAX * sizeof *self->entries);
    if (!self->entries || !add(self, AT_FDCWD, folder, "", 0)) {
        tz_database_free(self);
        return false;
    }
    qsort(self->entries, self->count, sizeof *self->entries, compare_names);
    self->is_loaded = true;
    return true;
}

void tz_database_free(tz_database *self) {
    for (size_t i = 0; self->entries && i < self->count; i++)
        time_zone_free(&self->entries[i].zone);
    free(self->entries);
    *self = (tz_database){0};
}

const time_zone *tz_database_find(const tz_database *self, const char *name) {
    static const time_zone utc;
    if (strcmp(name, "UTC") == 0) return &utc;
    if (self->count == 0) return NULL;
    const tz_entry *found =
        bsearch(name, self->entries, self->count, sizeof *self->entries, compare_names);
    return found ? &found->zone : NULL;
}

/* Looks into, fills and clears a folder. */
#include "folders.h"

#include <dirent.h>
#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "support/must.h"

enum { FOLDERS_OPEN = 8 };

bool folder_is_empty(const char *path) {
    DIR *listing = opendir(path);
    size_t entries = 0;
    while (listing && readdir(listing)) entries++;
    if (listing) closedir(listing);
    return listing && entries <= 2;
}

void folder_write(const char *path, const char *name, const char *text, problems *faults) {
    char *file = must_format("%s/%s", path, name), *slash = strrchr(file, '/');
    *slash = '\0';
    mkdir(file, ACCESSPERMS);
    *slash = '/';
    FILE *out = fopen(file, "we");
    if (!out || (fputs(text, out) < 0) | fclose(out))
        problems_add(faults, COMMAND_LINE, "can't write %s: %s", file, strerror(errno));
    free(file);
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *where) {
    return where->level > 0 ? remove(path) : 0;
}

void folder_clear(const char *path) {
    nftw(path, remove_entry, FOLDERS_OPEN, FTW_DEPTH | FTW_PHYS);
}

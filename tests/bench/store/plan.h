/* What the store's subjects share: the value that they write, and a folder that starts empty. */
#pragma once

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "common/bench.h"

typedef struct {
    uint64_t writes; /* of this key so far */
    char rest[56];
} ledger;

/* Makes the folder, or removes what an earlier run left in it. */
static inline const char *fresh_folder(const char *folder) {
    static const char *const files[] = {"store.db", "store.db-wal", "store.db-shm"};
    mkdir(folder, S_IRWXU);
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%s", folder, files[i]);
        remove(path);
    }
    return folder;
}

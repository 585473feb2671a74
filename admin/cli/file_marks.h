/* A mark stands for some files as they are at one time. It comes from what stat(2) says, which
 * unlike inotify also works across a container's mount, a swapped link or a folder made anew. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { NO_FILE = 0 };

/* NO_FILE if `path` is NULL, or the file is missing or empty: a linker or an editor has only begun
 * it. */
uint64_t mark_of_file(const char *path);

/* Of its files, but for editors' drafts. `path` may be NULL. */
uint64_t mark_of_folder(const char *path);

/* Of the .lua and .proto files in a folder, and in 8 levels below. It looks at 4,096 entries at
 * most, and at a folder's own before those of its folders. */
uint64_t mark_of_scripts(const char *path);

typedef struct {
    uint64_t tried; /* the mark when they were last loaded, or failed to be */
    uint64_t seen;  /* at the last look */
} watched;

/* True once for each new mark, when it has stayed the same since the look before. */
bool watched_is_due(watched *self, uint64_t mark);

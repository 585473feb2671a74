/* The files of a store's folder, as a kill would leave them. */
#pragma once

#include <limits.h>
#include <stddef.h>

enum { STORE_FILES = 2 };

/* The database and its log. Zero is a store that has never been opened. */
typedef struct {
    char *data[STORE_FILES];
    size_t size[STORE_FILES];
} disk_image;

disk_image image_take(const char *folder);
void image_free(disk_image *self);

/* Leaves nothing else in the folder. */
void image_restore(const disk_image *self, const char *folder);

/* In `parent`, or if that is NULL, with other temporary files. */
void folder_make(char folder[PATH_MAX], const char *parent);
void folder_empty(const char *folder);
void folder_remove(const char *folder);

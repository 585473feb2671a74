/* Every time zone of the system, read ahead of need so that no core waits on a disk for one. */
#pragma once

#include "wheel/zone.h"

enum { ZONE_NAME_MAX = 63 };

typedef struct {
    char name[ZONE_NAME_MAX + 1];
    zone zone;
} atlas_entry;

/* Zero is one that has not been loaded. */
typedef struct {
    atlas_entry *entries; /* in order of name */
    size_t count;
    bool is_loaded;
} atlas;

/* Where the system keeps its zones: $TZDIR, or the usual folder. */
const char *atlas_folder(void);

/* Files that are not zones are left out. False if memory runs out. */
bool atlas_load(atlas *self, const char *folder);
void atlas_free(atlas *self);

/* NULL if there is none. "UTC" is always there. */
const zone *atlas_find(const atlas *self, const char *name);

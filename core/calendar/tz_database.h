/* Every time zone of the system, read ahead of need so that no core waits on a disk for one. */
#pragma once

#include "calendar/time_zone.h"

enum { ZONE_NAME_MAX = 63 };

typedef struct {
    char name[ZONE_NAME_MAX + 1];
    time_zone zone;
} tz_entry;

/* Zero is one that has not been loaded. */
typedef struct {
    tz_entry *entries; /* in order of name */
    size_t count;
    bool is_loaded;
} tz_database;

/* Where the system keeps its zones: $TZDIR, or the usual folder. */
const char *tz_database_folder(void);

/* Files that are not zones are left out. False if memory runs out. */
bool tz_database_load(tz_database *self, const char *folder);
void tz_database_free(tz_database *self);

/* NULL if there is none. "UTC" is always there. */
const time_zone *tz_database_find(const tz_database *self, const char *name);

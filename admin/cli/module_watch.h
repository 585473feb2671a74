/* Knows which modules' files have changed since their builds were loaded, and reloads those. */
#pragma once

#include "config.h"
#include "file_marks.h"

typedef struct {
    tyd_runtime *runtime;
    const config *settings;
    const char *tables_folder;      /* or NULL */
    struct watched_module *modules; /* in the runtime's order */
    size_t count;
    watched all;
} module_watch;

module_watch module_watch_of(tyd_runtime *runtime, const config *settings,
                             const char *tables_folder);
void module_watch_free(module_watch *self);

/* Takes in the loads, reloads and rollbacks that others have made. */
void module_watch_follow(module_watch *self);

/* Reloads together those that have changed: at once, or if their files have since been still. */
void module_watch_reload(module_watch *self);
void module_watch_look(module_watch *self);

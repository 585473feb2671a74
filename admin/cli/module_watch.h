/* Knows which modules' files have changed since their builds were loaded, and reloads those. */
#pragma once

#include <tickyard/table.h>

#include "config.h"
#include "file_marks.h"

typedef struct {
    tyd_runtime *runtime;
    const config *settings;
    struct watched_module *modules; /* in the runtime's order */
    size_t count;
    watched all;
} module_watch;

/* NULL if there is none. */
static inline const char *find_tables_folder(tyd_runtime *runtime) {
    const char *folder = tyd_module_find_setting(runtime, TYD_GAME_MODULE, "tables");
    return folder && folder[0] ? folder : NULL;
}

module_watch module_watch_of(tyd_runtime *runtime, const config *settings);
void module_watch_free(module_watch *self);

/* Takes in the loads, reloads and rollbacks that others have made. */
void module_watch_follow(module_watch *self);

/* Reloads together those that have changed: at once, or if their files have since been still. */
void module_watch_reload(module_watch *self);
void module_watch_look(module_watch *self);

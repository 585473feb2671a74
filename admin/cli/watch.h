/* Reloads the modules and tables whose files have changed. It compares what stat(2) says, which
 * unlike inotify also works across a container's mount, a swapped link or a folder made anew. */
#pragma once

#include "config.h"

typedef struct {
    uint64_t tried; /* the mark of the files as they were last loaded, or failed to be */
    uint64_t seen;  /* and at the last look */
} watched;

typedef struct {
    tyd_runtime *runtime;
    watched *modules;
    char *tables_folder; /* or NULL */
    watched tables;
} watch;

watch watch_of(tyd_runtime *runtime, const config *settings);
void watch_free(watch *self);

/* Reloads what has changed, and has then stayed the same since the look before. */
void watch_look(watch *self);

/* Reloads each module whose file is not the one that runs, and then the tables. */
void watch_reload_now(watch *self);

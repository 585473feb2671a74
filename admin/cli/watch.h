/* Reloads the modules, tables and certificates whose files have changed. It compares what stat(2)
 * says, which unlike inotify also works across a container's mount, a swapped link or a folder made
 * anew. */
#pragma once

#include "config.h"

/* A mark stands for some files as they are at one time. */
typedef struct {
    uint64_t tried; /* when they were last loaded, or failed to be */
    uint64_t seen;  /* at the last look */
} watched;

typedef struct {
    tyd_runtime *runtime;
    size_t module_count;
    uint64_t *running; /* each module's mark, */
    uint64_t *found;   /* and its file's at the last look */
    watched modules;
    char *tables_folder; /* or NULL */
    watched tables;
    watched certificates;
} watch;

watch watch_of(tyd_runtime *runtime, const config *settings);
void watch_free(watch *self);

/* Reloads what has changed, and has then stayed the same since the look before. */
void watch_look(watch *self);

/* Reloads together the modules whose files are not the ones that run, and then the tables
 * and the certificates. */
void watch_reload_now(watch *self);

/* A module's shared object. The code runs from a private copy, so the original can be overwritten
 * at any time, and loaded again beside it. */
#pragma once

#include <limits.h>

#include "catalog/catalog.h"

struct module_file {
    void *library;
    const tyd_module_def *descriptor;
    int fd; /* the copy's folder, locked, or a copy in memory */
    bool is_in_folder;
    char copy[PATH_MAX];
};

/* Gives the build its file and its id. TYD_NOT_FOUND, TYD_INVALID, TYD_FAILED, TYD_NO_MEMORY. */
tyd_status module_file_open(struct build *build, const char *path, tyd_error *error);

void build_name(struct build *build, tyd_bytes content);

/* Each takes NULL too. The first has the second leave the code mapped, for good. */
void module_file_retire(struct module_file *self);
void module_file_close(struct module_file *self);

/* Removes the copies that this user's processes have left behind by crashing. */
void module_files_sweep(void);

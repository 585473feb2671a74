/* Finds a module's code, and makes a build of it. */
#pragma once

#include <limits.h>

#include "catalog/catalog.h"

/* The absolute path for what a tyd_load_def gives. Links are left, for a reload to follow anew. */
tyd_status build_find(const char *given, char path[PATH_MAX], tyd_error *error);

/* From the file or folder at an absolute `path`, or else from `descriptor`. `earlier` is the build
 * that it is to replace, or NULL. It has no hold and no module. */
tyd_status build_open(const char *path, const tyd_module_def *descriptor,
                      const struct build *earlier, struct build **build, tyd_error *error);

/* Another build of the same code and module, with what that has been given for its settings. NULL
 * if memory runs out. */
struct build *build_copy(const struct build *original);

/* Each takes NULL too. The second is for one that has run: its code stays mapped, for good. */
void build_close(struct build *self);
void build_retire(struct build *self);

/* Describes a fault in a descriptor, with its file if `path` is not NULL. Returns `status`. */
tyd_status fail_in_file(tyd_error *error, tyd_status status, const tyd_error *cause,
                        const char *path);

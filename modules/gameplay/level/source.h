/* What a level is made from. Whatever reads files here blocks, so it is not for a core. */
#pragma once

#include <tickyard/work.h>

#include "common/input/problems.h"
#include "level/geometry.h"
#include "level/settings.h"

typedef struct {
    const tyd_wall *items;
    size_t count;
} wall_list;

typedef struct {
    const char *path; /* or NULL */
    wall_list walls;
    double half_size;      /* of the zone, if it has only walls */
    const char *bake_path; /* where a mesh's bake is kept, or NULL */
    const tyd_job *job;    /* or NULL. A bake gives up with it, or at a shutdown */
} level_source;

/* Notes the files that a level is read from, so that an edit of any is noticed. Zero is empty. */
typedef struct {
    struct file_note *items;
    size_t count;
} file_notes;

/* As text_read, for a regular file. `asker` is what names it. With `is_optional`, a file that is
 * not there gives NULL, and no problem. */
typedef struct {
    const char *path;
    place asker;
    const char *encoding;
    bool is_optional;
} wanted_file;

char *file_notes_read(file_notes *self, wanted_file wanted, problems *faults);

/* Whether each file is as it was. */
bool file_notes_hold(const file_notes *self);

void file_notes_free(file_notes *self);

/* The path of something that a file names, which the caller frees. NULL if memory runs out. */
char *path_beside(const char *file, const char *name);

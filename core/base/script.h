/* What the runtime knows of modules that are written in Lua. The rest is in the part "lua.so". */
#pragma once

#include <tickyard/module.h>

#include "base/counter.h"

/* One reading of a module's files. */
struct script {
    const tyd_module_def *descriptor;
    tyd_bytes content;                 /* of all of them, which names the build */
    TYD_LIST_OF(const char *) sources; /* their absolute paths */
    void (*close)(struct script *self);
};

struct script_part {
    /* `path` is a file's or a folder's. `earlier` is the build that this is to replace, or NULL.
     * TYD_NOT_FOUND, TYD_INVALID, TYD_NO_MEMORY. */
    tyd_status (*open)(const char *path, const struct script *earlier, struct script **made,
                       tyd_error *error);
};

enum { SCRIPT_ERRORS_KEPT = 16, TRACEBACK_SIZE = 2048 };

struct script_error {
    tyd_time time;  /* when it last came */
    uint64_t actor; /* or 0 */
    uint64_t count; /* of the times that it has come */
    char module[TYD_NAME_MAX + 1];
    char actor_type[TYD_NAME_MAX + 1];
    char traceback[TRACEBACK_SIZE]; /* the message, and then a line for each call */
};

/* Runs all of one core's scripts. */
struct interpreter {
    bool has_garbage;
    void (*collect)(struct interpreter *self); /* one slice of it */
    void (*free)(struct interpreter *self);
    struct script_error errors[SCRIPT_ERRORS_KEPT]; /* the latest that differ, in no order */
};

/* Files that are built in, so that the command has them wherever it is. */
#pragma once

typedef struct {
    const char *name;
    const char *text;
} embedded_file;

/* In each list, the last has no name. */

/* What `new` writes, from packaging/template. */
extern const embedded_file c_template_files[], lua_template_files[];

/* Of the Lua API, from modules/lua/annotations. */
extern const embedded_file annotation_files[];

/* The Lua half of `test`. */
extern const embedded_file harness_files[];

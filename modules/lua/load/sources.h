/* A module's Lua files. The first run of its code reads and compiles each that it requires. Later
 * runs, on the cores, use those, and never the disk. */
#pragma once

#include "common/input/problems.h"
#include "load/build.h"

/* Reads the module's first file: `path`, or if that is a folder, its init.lua. */
void sources_read_first(lua_State *L, struct lua_build *build, const char *path);

/* Runs that with the table of globals that is on the top of the stack, which it takes. The code
 * can't change those, nor use others. They gain `require`. */
void sources_run(lua_State *L, struct lua_build *build);

/* The context of a sink that keeps the first error. */
typedef struct {
    char text[sizeof(tyd_error)];
} first_problem;

problem_sink first_problem_take;

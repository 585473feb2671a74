/* Runs a script of this folder against the library. The script gets those of checks.lua, and these:
 *
 *   test(name, f)   runs f, and names it if it fails
 *   stock           Lua's own `string`, `table`, `os` and `coroutine`
 *   start(f)        runs f as a handler is run: with a budget, a thread and a small stack of its
 * own. It returns that thread if f waits, and otherwise as pcall does wait()          suspends the
 * handler, in the middle of this C function go_on(thread)   continues it, and returns as `start`
 * does userdata()      makes one collect()       collects all garbage printed         the last line
 * of `print` counts          whether the budget is counted in instructions */
#pragma once

#include "library/library.h"

/* Fails the test if the script fails. The caller frees the string that the script has returned. */
char *run_script(const char *name, vm_def def);

/* Lua's standard library, without what could block a core, end the process, outrun the budget, or
 * differ between two runs of a simulation. */
#pragma once

#include "library/absent.h"
#include "library/host.h"
#include "vm/vm.h"

/* Pushes a table of the standard functions and libraries, by their usual names, and gives strings
 * their methods. It sets no global, and has no _G. `host` must outlast the state. It may raise an
 * error. */
void library_push(lua_State *L, const struct library_host *host);

/* Lua's standard library, without what could block a core, end the process, outrun the budget, or
 * differ between two runs of a simulation. */
#pragma once

#include "vm/vm.h"

/* What the library asks of whoever runs the code. Each may raise an error. */
struct library_host {
    uint64_t (*random)(lua_State *L); /* any 64 bits */
    tyd_wall_time (*wall_now)(lua_State *L);
    void (*print)(lua_State *L, const char *line, size_t size);
};

/* Pushes a table of the standard functions and libraries, by their usual names, and gives strings
 * their methods. It sets no global, and has no _G. `host` must outlast the state. It may raise an
 * error. */
void library_push(lua_State *L, const struct library_host *host);

/* Why a standard name, such as "io" or "os.exit", is left out: a clause to follow a colon. NULL for
 * any other name. */
const char *library_why_absent(const char *name);

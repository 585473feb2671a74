/* What scripts don't get. */
#pragma once

#include <lua.h>

/* Why a standard name, such as "io" or "os.exit", is left out: a clause to follow a colon. NULL for
 * any other name. */
const char *library_why_absent(const char *name);

/* In the table at the top, which holds all the libraries. */
void library_leave_out(lua_State *L);

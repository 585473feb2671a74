/* The `table` library. */
#pragma once

#include <lua.h>

/* In the stock library, which is at the top. */
void library_amend_table(lua_State *L);

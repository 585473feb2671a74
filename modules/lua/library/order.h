/* The order of keys in a simulation. */
#pragma once

#include <lua.h>

/* In the table at the top, which holds all the libraries. */
void library_order_traversals(lua_State *L);

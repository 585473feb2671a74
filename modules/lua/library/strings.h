/* The `string` library. */
#pragma once

#include <lua.h>

/* In the stock library, which is at the top. */
void library_amend_string(lua_State *L);

/* Gives strings their methods, from the table at the top, which holds all the libraries. */
void library_seal_strings(lua_State *L);

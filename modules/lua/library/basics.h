/* The basic functions, such as pcall and print. */
#pragma once

#include "library/host.h"

/* In the table at the top, which holds all the libraries. */
void library_amend_basics(lua_State *L, const struct library_host *host);

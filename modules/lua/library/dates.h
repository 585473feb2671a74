/* The `os` library. */
#pragma once

#include "library/host.h"

/* In the table at the top. */
void library_fill_os(lua_State *L, const struct library_host *host);

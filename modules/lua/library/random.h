/* The `math` library. */
#pragma once

#include "library/host.h"

/* In the stock library, which is at the top. */
void library_amend_math(lua_State *L, const struct library_host *host);

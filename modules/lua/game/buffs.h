/* A buff as Lua sees it. */
#pragma once

#include "game/quantities.h"

/* A table that is a copy. */
void push_buff(lua_State *L, const tyd_buff *buff);

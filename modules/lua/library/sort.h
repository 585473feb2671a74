/* A stable sort that spends from the budget. */
#pragma once

#include <lua.h>

/* The first argument is the list, and the second any comparator. */
void library_sort(lua_State *L, lua_Integer length);

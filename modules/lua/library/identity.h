/* What a simulation shows in place of addresses. */
#pragma once

#include <lua.h>
#include <stdint.h>

/* In a replayed state: a number for any value, which is the same in each run. Only strings, and
 * values of two kinds, may have one in common. */
uint64_t library_identity(lua_State *L, int index);

/* As luaL_tolstring and string.format, but in a replayed state they show no address. */
void library_push_text(lua_State *L, int index);
int library_format(lua_State *L);

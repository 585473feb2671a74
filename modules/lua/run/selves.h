/* Each actor's own table, `self`. They are in pages by the actor's index, so that the collector
 * never has one huge table to go through. */
#pragma once

#include "run/state.h"

/* Pushes the metatable for a type's actors, whose functions are on the top of the stack. */
void selves_push_metatable(lua_State *L);

/* Pushes the running actor's table, as a `self` of the running build. It is made if need be. */
void selves_push(lua_State *L, struct run *run);

/* Pushes a function of the running type's, or nil. Returns its Lua type. */
int selves_push_function(lua_State *L, const struct run *run, const char *name);

/* Pushes what KEPT_SELVES or KEPT_CALLBACKS has for the running actor, and returns its Lua type. */
int selves_get(lua_State *L, const struct run *run, kept_table which);

/* Sets that to the value on the top of the stack, which it takes. */
void selves_set(lua_State *L, const struct run *run, kept_table which);

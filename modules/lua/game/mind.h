/* What a brain's hooks are given: a monster's perceptions, its commands and its memory. */
#pragma once

#include "game/quantities.h"

/* The C memory of a Lua brain. Once the library has zeroed it, the monster needs a new table. */
typedef struct {
    tyd_actor has_table; /* the monster itself */
} mind_memory;

/* Makes the metatable of minds, if the state lacks it. */
void mind_open(lua_State *L);

/* Pushes a mind, which works only in this run. */
void mind_push(lua_State *L, struct run *run, tyd_mind *mind);

/* Drops a monster's table. */
void mind_forget(lua_State *L, tyd_actor monster);

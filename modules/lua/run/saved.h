/* `self.saved`. The runtime keeps the message as C has it, and a handler reads each field that it
 * uses from there. A number or a text is written back at once. A table is written back before each
 * wait and at the end, and is then emptied, so that no later change to it is lost unnoticed. */
#pragma once

#include "run/state.h"

/* Fills in the metatables. */
void saved_open(lua_State *L);

/* It raises an error unless the running type has a saved message. */
void saved_push(lua_State *L, struct run *run);

/* Writes back what has changed in tables, or raises an error. */
void saved_write_back(lua_State *L, struct run *run);

/* Lets go of those tables: all, or those that an undone transaction had changed. */
void saved_forget(lua_State *L, struct run *run, bool only_undone);

/* Tables that all a core's actors share, and so none may change. */
#pragma once

#include "vm/vm.h"

/* Replaces the table on the top of the stack with one that reads, counts, iterates and is encoded
 * as it is, but can't be changed. */
void seal(lua_State *L);

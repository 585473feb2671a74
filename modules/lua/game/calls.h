/* What the calls of the gameplay library have in common: its module, units, and outcomes. */
#pragma once

#include "game/quantities.h"

/* Raises an error unless the module "game" is loaded. */
void game_require(lua_State *L);

/* Raises an error that names the nearest key, unless the named table has this one. */
void game_require_row(lua_State *L, const char *name, const char *key);

/* The unit at that index, or NULL unless it is on this core. */
const tyd_unit *unit_at(lua_State *L, int index);

/* The context for an order, which brains and pathfinders may not give. */
tyd_ctx *order_context(lua_State *L);

/* Raises an error for any failure. `why_invalid` explains TYD_INVALID, and may be NULL. */
void game_check(lua_State *L, tyd_status status, const char *what, const char *why_invalid);

/* The same for an order. Returns 1, with false if the unit has gone or has refused it. */
int order_outcome(lua_State *L, tyd_status status, const char *what, const char *why_invalid);

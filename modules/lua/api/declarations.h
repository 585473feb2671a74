/* What a module declares at the top of its files is only noted, in a table. The first state to run
 * it makes a descriptor from that, and each core finds its own functions there. */
#pragma once

#include "api/api.h"

/* Notes the value on the top of the stack, which stays, and pushes its record. That has the fields
 * `name`, `value` and `place`, and is in the list `kind` of what is declared, under both its name
 * and its number. It raises an error for a second of that name, or once the module has loaded. */
void declaration_add(lua_State *L, const char *kind, const char *name);

/* Pushes the record of that kind that has this number, from 1. If there is none it pushes nothing,
 * and is false. */
bool declaration_push(lua_State *L, int declared, const char *kind, lua_Integer number);

/* A text of the record on the top of the stack, which lasts as long as that does. */
const char *declaration_text(lua_State *L, const char *field);

/* Pushes a field of that record, as options whose errors have the declaration's place. */
options declaration_options(lua_State *L, const char *field, const char *known);

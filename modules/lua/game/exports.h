/* Effects, brains and the like: declared under their export's kind, and found again by name. */
#pragma once

#include "api/declarations.h"

/* Declares the name at index 1, for the value at 2, or else a new table. Returns 1, with that. */
int export_declare(lua_State *L, const char *kind, int type);

/* Makes an export's struct, of the record on the top of the stack. */
typedef void export_reader(lua_State *L, struct lua_build *build, void *def);

/* Adds an export for each declaration of a kind. */
void exports_describe(lua_State *L, struct lua_build *build, int declared, const char *kind,
                      size_t size, export_reader *read);

/* Whether the options have this hook. Anything there but a function is an error. */
bool option_is_hook(options given, const char *name);

/* Pushes an option that is a list, if there is one, and returns its length. */
size_t option_push_list(options given, const char *name);

/* Pushes the value that was declared. It is false inside a handler that is still on a build from
 * before that. */
bool export_push(lua_State *L, const struct run *run, const char *kind, const char *name);

/* Pushes a function of the table on the top of the stack, and names the run after it. */
void export_push_hook(lua_State *L, struct run *run, const char *name);

/* Makes a type's handlers from its functions. */
#pragma once

#include "load/build.h"
#include "load/options.h"

/* Gives the whole type that begins as `head`. Its functions are on the top of the stack. */
struct lua_type *describe_functions(struct lua_build *build, const struct lua_type *head,
                                    options given, int declared);

/* Those keys of the table on the top of the stack that are strings, and how many it has in `all`.
 */
const char **describe_sorted_keys(lua_State *L, struct lua_build *build, size_t *count,
                                  size_t *all);

bool describe_has_function(lua_State *L, int functions, const char *name);

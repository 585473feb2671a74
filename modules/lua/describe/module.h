/* Makes a module's descriptor from what its code has declared. */
#pragma once

#include "load/build.h"

/* `declared` is an absolute index. `earlier` is the build that this is to replace, or NULL. It
 * raises an error that names the declaration. */
void describe_module(lua_State *L, struct lua_build *build, int declared,
                     const struct lua_build *earlier);

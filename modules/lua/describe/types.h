/* Makes actor types and extensions from their declarations, and handlers from their functions. */
#pragma once

#include "load/build.h"

void describe_types(lua_State *L, struct lua_build *build, int declared,
                    const struct lua_build *earlier);

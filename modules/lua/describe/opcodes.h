/* A module's ranges of opcodes, and the free ones that it takes for its own use. */
#pragma once

#include "load/build.h"
#include "load/options.h"

/* From the option `opcodes`. By default they are the hundreds that its schemas use. */
void opcodes_read(struct lua_build *build, options module);

/* Whether it is the module's, and neither the schemas nor any type has it. */
bool opcodes_is_free(lua_State *L, const struct lua_build *build, int declared, uint16_t opcode);

/* The highest such that is below `bound`, or 0. */
uint16_t opcodes_free_below(lua_State *L, const struct lua_build *build, int declared,
                            uint32_t bound);

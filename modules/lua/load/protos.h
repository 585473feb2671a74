/* A module's .proto files. */
#pragma once

#include "load/build.h"
#include "load/options.h"

/* Reads the options `schemas` and `imports` through protoc, and gives the build its names and its
 * descriptor's schemas. It raises an error with what protoc has said. */
void protos_read(struct lua_build *build, options module);

/* NULL if no rpc or push has that opcode. */
const tyd_method *protos_find_method(const struct lua_build *build, uint16_t opcode);

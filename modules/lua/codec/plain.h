/* Tables that seem to have more than they do, through a metatable. */
#pragma once

#include "codec/codec.h"

/* A table that stands for a message has a C function under this address in its metatable. That is
 * given the table, and returns a plain one. */
extern const char codec_stand_in;

/* Puts that in its place on the top of the stack, and says whether it was such a table. */
bool plain_replace_stand_in(lua_State *L);

void plain_replace_any(lua_State *L, const ProtobufCMessageDescriptor *descriptor, int parts);

/* Puts a table that really has what it seems to in place of the one on the top of the stack, and
 * runs no Lua for that. `descriptor` is NULL for a list or a map. */
static inline void plain_replace(lua_State *L, const ProtobufCMessageDescriptor *descriptor,
                                 int parts) {
    if (LIKELY(!lua_getmetatable(L, -1))) return;
    lua_pop(L, 1);
    plain_replace_any(L, descriptor, parts);
}

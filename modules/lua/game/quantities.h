/* The gameplay library's numbers, names and points, to and from Lua. `what` names one in errors. */
#pragma once

#include <tickyard/game.h>

#include "api/values.h"

/* Within a range, or an error. */
double number_at(lua_State *L, int index, const char *what, double min, double max);

/* Of hp, rounded down. It may be negative only if `is_signed`. */
int64_t amount_at(lua_State *L, int index, const char *what, bool is_signed);

tyd_fixed fixed_at(lua_State *L, int index, const char *what);
const char *name_at(lua_State *L, int index, const char *what);

/* From { x = 1, y = 2 }, or { 1, 2 }. */
tyd_point point_at(lua_State *L, int index, const char *what);

/* As argument_actor, but nil is none. */
tyd_actor actor_or_none(lua_State *L, int index);

/* The same for options, each of which is zero if it is left out. */
const char *option_name(options given, const char *name);
tyd_actor option_actor(options given, const char *name);

/* A whole number is an integer. */
void push_fixed(lua_State *L, tyd_fixed value);
void push_point(lua_State *L, tyd_point point);
void push_ids(lua_State *L, const tyd_actor *actors, size_t count);

/* Each sets a field of the table on the top of the stack. */

static inline void put_number(lua_State *L, const char *field, double value) {
    lua_pushnumber(L, value);
    lua_setfield(L, -2, field);
}

static inline void put_fixed(lua_State *L, const char *field, tyd_fixed value) {
    push_fixed(L, value);
    lua_setfield(L, -2, field);
}

static inline void put_seconds(lua_State *L, const char *field, tyd_duration value) {
    push_seconds(L, value);
    lua_setfield(L, -2, field);
}

static inline void put_point(lua_State *L, const char *field, tyd_point value) {
    push_point(L, value);
    lua_setfield(L, -2, field);
}

/* NULL and "" are nil. */
static inline void put_name(lua_State *L, const char *field, const char *name) {
    if (!name || !name[0]) return;
    lua_pushstring(L, name);
    lua_setfield(L, -2, field);
}

/* Adds the value on the top of the stack to the list under it. */
static inline void put_last(lua_State *L) {
    lua_rawseti(L, -2, (lua_Integer)lua_rawlen(L, -2) + 1);
}

/* For an `__index`: raises an error that suggests a key of the table at `known`. */
_Noreturn void fail_for_field(lua_State *L, int known, const char *owner);

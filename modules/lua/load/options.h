/* Reads a table of options, such as a timer's. A fault raises an error that names the option. */
#pragma once

#include "vm/vm.h"

typedef struct {
    lua_State *L;
    int index;         /* absolute. What is there may be nil, which has no options */
    const char *place; /* "file:line: " for errors, or NULL for that of the running code */
} options;

/* Refuses any key that is not in `known`, which is written "after every count". */
options options_at(lua_State *L, int index, const char *known, const char *place);

_Noreturn void options_fail(options self, const char *format, ...);

/* Pushes an option, and returns its type. */
int option_push(options self, const char *name);

/* Pushes an option of that type. If there is none, it pushes nothing and is false. */
bool option_push_as(options self, const char *name, int type);

/* Each gives zero for an option that is left out. A text lasts as long as the table has it. */
const char *option_text(options self, const char *name);
tyd_bytes option_bytes(options self, const char *name);
bool option_flag(options self, const char *name);
int64_t option_integer(options self, const char *name, int64_t min, int64_t max);
uint32_t option_count(options self, const char *name);
double option_number(options self, const char *name);

/* From seconds. 0 becomes the shortest time, as it would otherwise mean the default. */
tyd_duration option_duration(options self, const char *name);

/* Its place among `choices`, which are written as `known` is. */
int option_choice(options self, const char *name, const char *choices);

/* The same for arguments. math.huge is TYD_FOREVER. */
tyd_duration argument_duration(lua_State *L, int index);
tyd_duration argument_timeout(lua_State *L, int index); /* 0 if there is none */
tyd_bytes argument_bytes(lua_State *L, int index);

static inline void push_seconds(lua_State *L, tyd_duration duration) {
    lua_pushnumber(L, duration == TYD_FOREVER ? __builtin_inf() : (double)duration / TYD_SEC(1));
}

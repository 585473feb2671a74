/* Statuses in Lua, and errors that carry one or a traceback. */
#pragma once

#include "run/state.h"

/* Fills in the metatable on the top of the stack. */
void errors_open(lua_State *L);

/* Its name. One of the game's is its number, unless the module's `refusals` name it. */
void status_push(lua_State *L, tyd_status status);

/* From either of those, or an error. */
tyd_status status_at(lua_State *L, int index);

/* Ends the handler with that status, unless it is caught. `what` is such as "Town.Build". */
_Noreturn void status_raise(lua_State *L, tyd_status status, const char *what);

static inline void status_check(lua_State *L, tyd_status status, const char *what) {
    if (UNLIKELY(status != TYD_OK)) status_raise(L, status, what);
}

/* For a call whose object may have gone, which is no error: returns 1, with true or false. */
int status_push_found(lua_State *L, tyd_status status, const char *what);

/* A message handler. It gives the error a traceback, unless that has one or is no fault. */
int errors_trace(lua_State *L);

/* Of the error on the top of the stack: its status, or TYD_OK if it is a fault of the code. */
tyd_status errors_carried_status(lua_State *L);

/* Whether the runtime has asked the handler to end with this status, which it must not catch. */
bool errors_is_unwinding(const tyd_ctx *ctx, tyd_status status);

/* The status for the handler to end with. It raises no error. */
tyd_status errors_outcome(lua_State *L);

/* Logs the error on the top of the stack if it is a fault, and keeps it for the console. */
void errors_report(lua_State *L, const struct run *run);

/* Writes its message, and then a line for each call. */
void errors_describe(lua_State *L, char text[TRACEBACK_SIZE]);

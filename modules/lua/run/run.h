/* Calls Lua for the runtime, within a budget, and lets it wait. */
#pragma once

#include "run/state.h"

/* It runs on a thread with nothing on its stack, and may raise an error. */
typedef tyd_status run_body(lua_State *L, struct run *run, void *data);

/* Runs `body` as the Lua module that `ctx` is in. After an error, that is reported, and this gives
 * its status. It may be called from within another, whose budget it then shares. */
tyd_status run_lua(tyd_ctx *ctx, run_body *body, void *data);

/* A call that may wait goes between these two. Other code runs meanwhile, so it must raise no
 * error. What it gives lasts until the next such call. */
void run_pause(lua_State *L, struct run *run);
void run_go_on(lua_State *L, struct run *run);

/* As the first, for a caller that has written the saved state back itself. It raises no error. */
void run_suspend(struct run *run);

/* Calls the function that is under `count` arguments, and leaves its first result. If that is nil
 * or false and a status follows it, this gives the status. A copy of the function goes in at
 * index 1, for a traceback to name. */
tyd_status run_call(lua_State *L, int count);

/* For a result, on the top of the stack, that was likely meant as a refusal. Going on would commit.
 */
_Noreturn void run_refuse_result(lua_State *L);

/* The C functions that a Lua module's descriptor has. Each calls the Lua function of its name. */
#pragma once

#include "run/state.h"

tyd_handler_fn handlers_run;

tyd_status handlers_start(tyd_ctx *ctx, void *state);
void handlers_stop(tyd_ctx *ctx, void *state);
tyd_status handlers_migrate(tyd_ctx *ctx, void *state, const tyd_migration *old);
void handlers_undelivered(tyd_ctx *ctx, void *state, const tyd_notice *notice);
void handlers_events_missed(tyd_ctx *ctx, void *state, tyd_topic topic, uint64_t count);

tyd_status handlers_start_module(tyd_ctx *ctx, void *state);
void handlers_stop_module(tyd_ctx *ctx, void *state);
void handlers_reload_module(tyd_ctx *ctx, void *state);

/* The running type's handler for an opcode, or NULL. */
const struct lua_handler *handlers_find(const struct lua_type *type, uint16_t opcode);

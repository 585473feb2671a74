/* Runs a persistent actor's handlers and hooks, each as a transaction. */
#pragma once

#include "persist/state.h"

/* For a message that wants no answer. */
void whole_call(tyd_ctx *ctx, uint16_t handler, tyd_msg *msg);

/* Each takes the envelope. */
void whole_request(tyd_ctx *ctx, struct envelope *request, tyd_msg *msg);
void whole_mail(tyd_ctx *ctx, struct envelope *mail);

/* Around hooks that return nothing. Each does nothing for an ordinary actor. */
void whole_begin_hooks(tyd_ctx *ctx);
void whole_end_hooks(tyd_ctx *ctx, tyd_status status);

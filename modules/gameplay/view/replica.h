/* Makes and frees replicas, and follows their units' events. */
#pragma once

#include "view/state.h"

/* NULL if memory runs out. */
struct replica *replica_need(tyd_ctx *ctx, tyd_unit *unit);

/* Something of it has changed that no event tells. */
void replica_stir(tyd_ctx *ctx, tyd_unit *unit);

/* Ends its view, if it has one. */
void replica_end_view(tyd_ctx *ctx, tyd_unit *unit);

/* With its view. Nothing happens if it has none. */
void replica_free(tyd_ctx *ctx, tyd_unit *unit);

/* Binds clients to units, and takes their answers. */
#pragma once

#include "view/state.h"

/* What a unit's heir on another core needs, to go on with its view and fields. */
void binding_write(const tyd_unit *unit, tyd_writer *out);
tyd_status binding_inherit(tyd_ctx *ctx, tyd_unit *unit, tyd_bytes written);

/* The heir has failed, but the client may have taken its frames. */
void binding_reclaim(tyd_ctx *ctx, tyd_unit *unit);

/* For OP_BIND and OP_UNBIND. */
tyd_handler_fn binding_on_order;

/* For TYD_OP_VIEW_ANSWER. */
tyd_handler_fn binding_on_answer;

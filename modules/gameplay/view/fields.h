/* A game's own fields on a unit. Each field of a message is a part, so only those that change are
 * sent. */
#pragma once

#include "view/state.h"

/* For a passage: writes what fields_set takes. */
void fields_write(const tyd_unit *unit, tyd_writer *out);

/* After TYD_LIMIT none has changed. TYD_INVALID, TYD_NO_MEMORY. */
tyd_status fields_set(tyd_ctx *ctx, tyd_unit *unit, tyd_bytes fields);

/* For OP_SHOW. */
tyd_handler_fn fields_on_order;

/* What game code can do to a connected client, from any core. */
#ifndef TICKYARD_CLIENT_H
#define TICKYARD_CLIENT_H

#include <tickyard/message.h>

/* Both calls keep their order with the caller's replies to the same client. They return
 * TYD_NOT_FOUND if the client was on this core and has gone; from another core, that comes as a
 * notice. TYD_FULL or TYD_NO_MEMORY if the call can't cross to the client's core. */

/* Sends the client a frame with request id 0 and a copy of `body`. If that puts it over the
 * `output_bytes` limit, the client is closed instead. */
TYD_API tyd_status tyd_client_push(tyd_ctx *ctx, tyd_client client, uint16_t opcode,
                                   tyd_bytes body);

/* Routes the client's later frames for a TYD_BOUND `type` to `actor`, or nowhere if that is none.
 * TYD_INVALID if there is no such type with that route. */
TYD_API tyd_status tyd_client_bind(tyd_ctx *ctx, tyd_client client, const char *type,
                                   tyd_actor actor);

#endif

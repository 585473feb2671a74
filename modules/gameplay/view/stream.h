/* A view's frames as a stream: how it starts, is headed, is sent and ends. */
#pragma once

#include "view/state.h"

/* Has the zone give its views another round. */
void stream_stir(tyd_ctx *ctx, struct viewed_zone *zone);

/* Has the zone serve it, if its unit is in one. */
void stream_wake(tyd_ctx *ctx, struct view *self);
void stream_rest(struct view *self);

/* Its next frame will have the client forget all that it has been told. */
void stream_restart(struct view *self);

/* Keeps for its next frame that a unit has gone, after the `last` record of that one, if any. */
void stream_add_farewell(struct view *self, tyd_bytes last, uint32_t handle);

/* Has the client's frames come by the unit's newest id, since a former one goes with its node. */
void stream_renew_route(tyd_ctx *ctx, struct view *self);

/* Begins the next frame, with its farewells. Its unit is in a zone. */
void stream_write_head(tyd_ctx *ctx, const struct view *self, bool asks, tyd_writer *frame);
void stream_send(tyd_ctx *ctx, struct view *self, tyd_bytes frame, bool asks);

/* Tells the client that it sees nothing. */
void stream_send_end(tyd_ctx *ctx, struct view *self);

/* Does so unless its unit is in no zone, and rests until that arrives in one. */
void stream_end(tyd_ctx *ctx, struct view *self);

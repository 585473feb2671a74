/* A persistent actor's saved state: a Protocol Buffers message, as protobuf-c generates it. Read it
 * and set its numbers directly. The calls of schema.h get memory for the rest.
 *
 * A pointer into the message is valid until the handler returns. A text or list that is assigned
 * directly must last that long too, so it can be a literal, but not a local variable. */
#ifndef TICKYARD_SAVED_H
#define TICKYARD_SAVED_H

#include <tickyard/schema.h>

/* The running module's message in the running actor, or NULL if it has none. */
TYD_API void *tyd_saved(const tyd_ctx *ctx);

/* For an extension that has an `extends_saved`: the message of the type that it extends. */
TYD_API void *tyd_extended_saved(const tyd_ctx *ctx);

/* In `on_start`: whether the store had no message of the running module's for this actor. */
TYD_API bool tyd_saved_is_new(const tyd_ctx *ctx);

#endif

/* A persistent actor's saved state: a Protocol Buffers message, as protobuf-c generates it. Read it
 * and set its numbers directly. The calls here get memory for the rest, which the actor owns.
 *
 * A pointer into the message is valid until the handler returns. A text or list that is assigned
 * directly must last that long too, so it can be a literal, but not a local variable. */
#ifndef TICKYARD_SAVED_H
#define TICKYARD_SAVED_H

#include <tickyard/context.h>

struct ProtobufCBinaryData;
struct ProtobufCMessage;

/* The running module's message in the running actor, or NULL if it has none. */
TYD_API void *tyd_saved(const tyd_ctx *ctx);

/* For an extension that has an `extends_saved`: the message of the type that it extends. */
TYD_API void *tyd_extended_saved(const tyd_ctx *ctx);

/* In `on_start`: whether the store had no message of the running module's for this actor. */
TYD_API bool tyd_saved_is_new(const tyd_ctx *ctx);

/* Each of these is for a part of the running actor's messages. If memory runs out, or one handler
 * takes over 64 MiB, the handler is undone, whatever it returns. */

/* Sets a text, which may be an item of a list, to a copy of `value`. TYD_INVALID unless that is
 * UTF-8 with no zero byte. */
TYD_API tyd_status tyd_set_text(tyd_ctx *ctx, char **text, tyd_bytes value);
TYD_API tyd_status tyd_set_bytes(tyd_ctx *ctx, struct ProtobufCBinaryData *bytes, tyd_bytes value);

/* Adds an item to the end of a repeated field. In a list of messages it gives the new message, and
 * in any other a pointer to the item, which is 0 or empty. NULL after an error. */
#define TYD_APPEND(ctx, message, field) tyd_append((ctx), &(message)->base, &(message)->field)

/* Gives the message in a field, and first makes it if there is none. In a oneof, set the case
 * first: it then makes a new one. NULL after an error. */
#define TYD_NESTED(ctx, message, field) tyd_nested((ctx), &(message)->base, &(message)->field)

/* Takes one item out of a repeated field, and keeps the others in order. False if there is none. */
#define TYD_REMOVE(message, field, index) tyd_remove(&(message)->base, &(message)->field, (index))

/* For the macros. */
TYD_API void *tyd_append(tyd_ctx *ctx, struct ProtobufCMessage *message, void *field);
TYD_API void *tyd_nested(tyd_ctx *ctx, struct ProtobufCMessage *message, void *field);
TYD_API bool tyd_remove(struct ProtobufCMessage *message, void *field, size_t index);

#endif

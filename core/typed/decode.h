/* Turns a body into a message that game code can read with no checks of its own. */
#pragma once

#include "base/scratch.h"
#include "typed/wire_check.h"

/* No text in it is NULL. A message that was left out is an empty one, unless it is in a oneof, or
 * is of a type that it is inside of. Unknown fields are dropped.
 *
 * NULL with a `fault` if the body is refused, and with none if memory runs out. */
ProtobufCMessage *message_decode(struct scratch *memory,
                                 const ProtobufCMessageDescriptor *descriptor, tyd_bytes body,
                                 bool is_from_stranger, message_fault *fault);

/* An empty one. NULL if memory runs out. */
ProtobufCMessage *message_new(struct scratch *memory, const ProtobufCMessageDescriptor *descriptor);

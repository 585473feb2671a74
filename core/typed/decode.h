/* Turns a body into a message that game code can read with no checks of its own. */
#pragma once

#include "base/scratch.h"
#include "typed/wire_check.h"

/* No text in it is NULL, but for the other members of a oneof. A message that was left out is an
 * empty one, unless it is optional, in a oneof, or of a type that it is inside of. Unknown fields
 * are dropped, and no map has a key twice.
 *
 * NULL with a `fault` if the body is refused, and with none if memory runs out. */
ProtobufCMessage *message_decode(struct scratch *memory,
                                 const ProtobufCMessageDescriptor *descriptor, tyd_bytes body,
                                 bool is_from_stranger, message_fault *fault);

/* An empty one. NULL if memory runs out. */
ProtobufCMessage *message_new(struct scratch *memory, const ProtobufCMessageDescriptor *descriptor);

/* Turns a body into a message that game code can read with no checks of its own. */
#pragma once

#include "typed/read.h"

/* As message_read, and then no text is NULL, but for the other members of a oneof. A message that
 * was left out is an empty one, unless it is optional, in a oneof, or of a type that it is inside
 * of. No map has a key twice. */
ProtobufCMessage *message_decode(struct scratch *memory,
                                 const ProtobufCMessageDescriptor *descriptor, tyd_bytes body,
                                 bool is_from_stranger, message_fault *fault);

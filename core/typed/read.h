/* Reads a body into protobuf-c's structs, and checks it in the same pass. That library's own reader
 * takes any bytes as text, recurses without a limit, and merges the repeats of a message in
 * quadratic time. */
#pragma once

#include <tickyard/base.h>

#include "base/scratch.h"
#include "typed/fault.h"

/* An empty one. NULL if memory runs out. */
ProtobufCMessage *message_new(struct scratch *memory, const ProtobufCMessageDescriptor *descriptor);

/* Unknown fields are dropped. A stranger's numbers must be finite, and its enums' values known.
 *
 * NULL with a `fault` if the body is refused, and with none if memory runs out. */
ProtobufCMessage *message_read(struct scratch *memory, const ProtobufCMessageDescriptor *descriptor,
                               tyd_bytes body, bool is_from_stranger, message_fault *fault);

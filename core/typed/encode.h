/* Turns a message that game code has made into a body that any client can decode. */
#pragma once

#include <tickyard/status.h>

#include "base/scratch.h"
#include "typed/fault.h"

/* Addresses that nothing may point to: the stack of a handler that has returned. */
typedef struct {
    uintptr_t start;
    size_t size;
} dead_memory;

/* TYD_NO_MEMORY, or TYD_INVALID with a `fault`. */
tyd_status message_encode(struct scratch *memory, const ProtobufCMessage *message, dead_memory dead,
                          tyd_bytes *body, message_fault *fault);

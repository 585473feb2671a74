/* Reads a body before protobuf-c does, which takes any bytes as text, recurses without a limit, and
 * merges the repeats of a message in quadratic time. */
#pragma once

#include <tickyard/base.h>

#include "typed/fault.h"

/* A stranger's numbers must also be finite, and its enums' values known. The result has no cause
 * if all is well. */
message_fault wire_check(const ProtobufCMessageDescriptor *descriptor, tyd_bytes body,
                         bool is_from_stranger);

/* Checks each subsystem's invariants between two steps, and aborts if one is broken. */
#pragma once

#include "runtime/runtime.h"

void core_validate(struct core *core);

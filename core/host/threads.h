/* Runs each core on a pinned thread of its own. */
#pragma once

#include "runtime/runtime.h"

extern const struct driver thread_driver;

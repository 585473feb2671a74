/* Runs each core on a pinned thread of its own. */
#pragma once

#include "host/runtime.h"

extern const struct driver thread_driver;

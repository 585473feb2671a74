/* Tells the scheduler which subsystem takes each kind of envelope. */
#pragma once

#include "scheduler/shard.h"

extern const struct wiring wiring;

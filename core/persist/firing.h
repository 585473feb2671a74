/* Fires durable timers, each in a transaction of its own. */
#pragma once

#include "persist/state.h"

/* The handler of OPCODE_DURABLE_ALARM, which is run outside any transaction. */
tyd_handler_fn durable_on_alarm;

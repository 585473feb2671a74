/* When a monster wakes, thinks and sleeps. These run in its own handlers. */
#pragma once

#include "ai/monster.h"

/* For OP_NUDGE, OP_HEARTBEAT, OP_ALARM and OP_OBEY. */
tyd_handler_fn drive_on_message;

/* For OP_RETRY_NUDGE, in a unit or a zone. */
tyd_handler_fn drive_on_retry;

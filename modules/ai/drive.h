/* When a monster wakes, thinks and sleeps. These run in its own handlers. */
#pragma once

#include "ai/monster.h"

/* Whether it thinks on each event now, having no beat. */
bool drive_reacts(const struct monster *self);

/* Ends its beat and its alarm. */
void drive_stop(tyd_ctx *ctx, struct monster *self);

/* TYD_FOREVER for none. */
void drive_set_alarm(tyd_ctx *ctx, struct monster *self, tyd_time at);

/* For OP_NUDGE, OP_HEARTBEAT, OP_ALARM and OP_OBEY. */
tyd_handler_fn drive_on_message;

/* For OP_RETRY_NUDGE, in a unit or a zone. */
tyd_handler_fn drive_on_retry;

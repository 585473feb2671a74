/* A monster's heartbeat, or its place in a batch, and its alarm. In its own handlers. */
#pragma once

#include "ai/monster.h"

void beat_set(tyd_ctx *ctx, struct monster *self, pace wanted);

/* TYD_FOREVER for none. */
void beat_set_alarm(tyd_ctx *ctx, struct monster *self, tyd_time at);

/* Ends its beat and its alarm. */
void beat_stop(tyd_ctx *ctx, struct monster *self);

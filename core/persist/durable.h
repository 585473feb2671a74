/* A persistent actor's durable timers. They are part of its record, and one ordinary timer, its
 * alarm, stands for the earliest. */
#pragma once

#include <tickyard/body.h>

#include "persist/state.h"

tyd_handler_fn durable_on_alarm;

/* TYD_FOREVER if it has none. */
tyd_wall_time durable_earliest(const struct record *record);

tyd_status durable_arm(tyd_ctx *ctx, struct record *record);

/* For an actor that has new code, which may have the handlers that its timers lacked. */
void durable_retry_stranded(struct shard *shard, struct record *record);

void durable_write_all(const struct record *record, tyd_writer *writer);

/* TYD_NO_MEMORY. What is not valid is a fault of the reader's. */
tyd_status durable_read_all(struct record *record, tyd_reader *reader);

void durable_forget_all(struct record *record);

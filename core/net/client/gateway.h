/* Joins a core's clients to its connections. */
#pragma once

#include "net/client/state.h"

void gateway_init(struct gateway *self, struct shard *shard, struct admission *admission);

/* Each as the transport's. */
void gateway_free(struct shard *shard);
void gateway_flush(struct shard *shard);
tyd_time gateway_deadline(struct shard *shard);
void gateway_stop_input(struct gateway *self);

bool gateway_is_idle(const struct shard *shard);
void gateway_validate(const struct shard *shard);

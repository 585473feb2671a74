/* What a core's step does about requests and waits. */
#pragma once

#include "request/state.h"

void requests_init(struct requests *self, struct shard *shard, struct drain_counts *drains);
void requests_free(struct shard *shard);

/* After the turns: answers the drains that are over, and arms the waits that go on. */
void requests_serve(struct shard *shard);

bool requests_are_idle(const struct shard *shard);
void requests_validate(const struct shard *shard);

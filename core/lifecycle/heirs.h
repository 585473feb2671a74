/* An actor can hand over to an heir, on any core. Its id then leads to the heir, through a
 * forwarding that lasts as long as the last of the line does. */
#pragma once

#include "scheduler/shard.h"

/* Takes an envelope for an id that has handed over, unless it returns an error: TYD_NOT_FOUND if
 * that has not, or the envelope was for that actor alone. */
tyd_status heirs_forward(struct shard *shard, struct envelope *envelope);

/* As an actor ends: passes on its mail and its watchers if it has an heir, or else ends its line.
 */
void heirs_bequeath(struct shard *shard, struct actor *actor);

/* Each takes an envelope of its kind. `actor` is NULL if the line has ended. */
void heirs_receive_legacy(struct shard *shard, struct actor *actor, struct envelope *legacy);
void heirs_receive_trace(struct shard *shard, const struct actor *actor, struct envelope *trace);
tyd_status heirs_receive_news(struct shard *shard, struct envelope *news);

void heirs_init(struct shard *shard);
void heirs_free(struct shard *shard);

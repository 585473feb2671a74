/* An actor can hand over to an heir, on any core. Its id then leads to the heir, through a
 * forwarding that lasts as long as the last of the line does. */
#pragma once

#include "scheduler/shard.h"

struct heirs {
    registry forwardings;
    map by_id;
};

void heirs_init(struct heirs *self, struct shard *shard);
void heirs_free(struct shard *shard);
void heirs_validate(const struct shard *shard);

/* Takes an envelope for an id that has handed over, unless it returns an error: TYD_NOT_FOUND if
 * that has not, or the envelope was for that actor alone. */
tyd_status heirs_forward(struct shard *shard, struct envelope *envelope);

/* Where an id's mail has gone: its heir, itself while some is held back, or else 0. */
uint64_t heirs_next(const struct shard *shard, uint64_t id);

/* As an actor ends: passes on its mail and watchers if it has an heir, or else ends its line. */
void heirs_bequeath(struct shard *shard, struct actor *actor);

/* For the wiring. A notice may say that the heir which an actor waits for has failed to start. */
tyd_status heirs_receive_legacy(struct shard *shard, struct actor *actor, struct envelope *legacy);
tyd_status heirs_receive_trace(struct shard *shard, struct actor *actor, struct envelope *trace);
tyd_status heirs_receive_notice(struct shard *shard, struct actor *actor, struct envelope *notice);
tyd_status heirs_receive_news(struct shard *shard, struct envelope *news);

/* For a legacy or a trace that finds the line ended. */
void heirs_bounce(struct shard *shard, struct envelope *envelope, tyd_status reason);

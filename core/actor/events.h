/* The event bus. Each core keeps its own actors' subscriptions, and gets one envelope an event. */
#pragma once

#include "actor/shard.h"

/* Makes what the cores share. False if memory runs out. */
bool events_share(struct commons *commons);

void events_init(struct shard *shard);
void events_free(struct shard *shard);

/* Takes a KIND_PUBLISH, and gives each subscriber here its event. */
tyd_status events_receive(struct shard *shard, struct envelope *published);

void events_unsubscribe_all(struct shard *shard, struct actor_extras *extras);

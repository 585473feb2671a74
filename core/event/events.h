/* The event bus. Each core keeps its own actors' subscriptions, and an event crosses to it once. */
#pragma once

#include "event/state.h"

void events_init(struct events *self, struct shard *shard, struct audiences *audiences);
void events_free(struct shard *shard);
void events_validate(const struct shard *shard);

static inline bool event_is_heard(const struct shard *shard, uint16_t event) {
    return atomic_load(&shard->events->audiences->by_event[event]) > 0;
}

/* For the runtime's own events. */
tyd_status events_publish(struct shard *shard, tyd_topic topic, tyd_bytes body);

/* Takes a KIND_PUBLISH. */
tyd_status events_receive(struct shard *shard, struct envelope *published);

/* TYD_NOT_FOUND. */
tyd_status events_unsubscribe(struct shard *shard, tyd_topic name, uint32_t scope);
void events_unsubscribe_all(struct shard *shard, struct actor_extras *extras);

/* One core's subscribers, by topic: actors to events, or clients to groups. */
#pragma once

#include <stdalign.h>
#include <tickyard/event.h>

#include "base/map.h"
#include "base/registry.h"
#include "common/list.h"

/* These two are items of registries. */

struct topic {
    alignas(16) uint32_t generation;
    uint32_t index;
    tyd_topic name;
    list subscriptions;
};

struct subscription {
    alignas(16) uint32_t generation;
    uint32_t index;
    uint32_t scope; /* tells its subscriber from the core's others */
    uint16_t opcode;
    uint64_t actor;
    struct topic *topic;
    struct envelope *gap; /* in the actor's mailbox, or NULL */
    list in_topic;
    list in_subscriber;
};

struct bus {
    registry topics;
    registry subscriptions;
    map by_name;
    map by_subscriber;
};

void bus_init(struct bus *self);
void bus_free(struct bus *self);

/* Each returns NULL if there is none. */
struct topic *bus_topic(const struct bus *self, tyd_topic name);
struct subscription *bus_find(const struct bus *self, tyd_topic name, uint32_t scope);

/* For one that it does not have. It goes on the subscriber's `own` list too. NULL if memory runs
 * out. */
struct subscription *bus_add(struct bus *self, tyd_topic name, uint32_t scope, list *own);
void bus_remove(struct bus *self, struct subscription *subscription);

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
    tyd_topic name;
    list subscriptions;
};

struct subscription {
    alignas(16) uint32_t generation;
    uint32_t scope; /* tells its subscriber from the core's others */
    uint16_t opcode;
    uint64_t actor;
    struct topic *topic;
    struct envelope *gap; /* in the actor's mailbox, or NULL */
    list in_topic;
    list in_subscriber;
};

struct subscriber_table {
    registry topics;
    registry subscriptions;
    map by_name;
    map by_subscriber;
};

void subscriber_table_init(struct subscriber_table *self);
void subscriber_table_free(struct subscriber_table *self);

/* Each returns NULL if there is none. */
struct topic *subscriber_table_topic(const struct subscriber_table *self, tyd_topic name);
struct subscription *subscriber_table_find(const struct subscriber_table *self, tyd_topic name,
                                           uint32_t scope);

/* For one that it does not have. It goes on the subscriber's `own` list too. NULL if memory runs
 * out. */
struct subscription *subscriber_table_add(struct subscriber_table *self, tyd_topic name,
                                          uint32_t scope, list *own);
void subscriber_table_remove(struct subscriber_table *self, struct subscription *subscription);

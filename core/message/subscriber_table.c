/* Adds, finds and removes subscriptions. A topic exists while it has any. */
#include "message/subscriber_table.h"

void subscriber_table_init(struct subscriber_table *self) {
    registry_init(&self->topics, sizeof(struct topic), 0);
    registry_init(&self->subscriptions, sizeof(struct subscription), 0);
}

void subscriber_table_free(struct subscriber_table *self) {
    registry_free(&self->topics);
    registry_free(&self->subscriptions);
    map_free(&self->by_name);
    map_free(&self->by_subscriber);
}

struct topic *subscriber_table_topic(const struct subscriber_table *self, tyd_topic name) {
    return registry_get(&self->topics, &self->by_name, name.event, name.key);
}

struct subscription *subscriber_table_find(const struct subscriber_table *self, tyd_topic name,
                                           uint32_t scope) {
    const struct topic *topic = subscriber_table_topic(self, name);
    return topic ? registry_get(&self->subscriptions, &self->by_subscriber, scope, (uintptr_t)topic)
                 : NULL;
}

static struct topic *need_topic(struct subscriber_table *self, tyd_topic name) {
    struct topic *topic = subscriber_table_topic(self, name);
    if (topic) return topic;
    topic = registry_put(&self->topics, &self->by_name, name.event, name.key);
    if (!topic) return NULL;
    topic->name = name;
    list_init(&topic->subscriptions);
    return topic;
}

static void drop_if_unused(struct subscriber_table *self, struct topic *topic) {
    if (list_is_empty(&topic->subscriptions))
        registry_erase(&self->topics, &self->by_name, topic->name.event, topic->name.key);
}

struct subscription *subscriber_table_add(struct subscriber_table *self, tyd_topic name,
                                          uint32_t scope, list *own) {
    struct topic *topic = need_topic(self, name);
    if (!topic) return NULL;
    struct subscription *added =
        registry_put(&self->subscriptions, &self->by_subscriber, scope, (uintptr_t)topic);
    if (!added) {
        drop_if_unused(self, topic);
        return NULL;
    }
    *added = (struct subscription){added->generation, scope, .topic = topic};
    list_append(&topic->subscriptions, &added->in_topic);
    list_append(own, &added->in_subscriber);
    return added;
}

void subscriber_table_remove(struct subscriber_table *self, struct subscription *subscription) {
    list_remove(&subscription->in_topic);
    list_remove(&subscription->in_subscriber);
    struct topic *topic = subscription->topic;
    registry_erase(&self->subscriptions, &self->by_subscriber, subscription->scope,
                   (uintptr_t)topic);
    drop_if_unused(self, topic);
}

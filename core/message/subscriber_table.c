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
    uint32_t index = map_get(&self->by_name, name.event, name.key);
    return index ? registry_at(&self->topics, index) : NULL;
}

struct subscription *subscriber_table_find(const struct subscriber_table *self, tyd_topic name,
                                           uint32_t scope) {
    const struct topic *topic = subscriber_table_topic(self, name);
    uint32_t index = topic ? map_get(&self->by_subscriber, scope, topic->index) : 0;
    return index ? registry_at(&self->subscriptions, index) : NULL;
}

/* Adds an item, with its entry in a map. */
static void *add_mapped(registry *items, map *entries, uint32_t scope, uint64_t key,
                        uint32_t *index) {
    void *item = registry_add(items, index);
    if (!item || map_put(entries, scope, key, *index)) return item;
    registry_remove(items, item, *index);
    return NULL;
}

static struct topic *need_topic(struct subscriber_table *self, tyd_topic name) {
    struct topic *topic = subscriber_table_topic(self, name);
    if (topic) return topic;
    uint32_t index;
    topic = add_mapped(&self->topics, &self->by_name, name.event, name.key, &index);
    if (!topic) return NULL;
    topic->index = index;
    topic->name = name;
    list_init(&topic->subscriptions);
    return topic;
}

static void drop_if_unused(struct subscriber_table *self, struct topic *topic) {
    if (!list_is_empty(&topic->subscriptions)) return;
    map_remove(&self->by_name, topic->name.event, topic->name.key);
    registry_remove(&self->topics, topic, topic->index);
}

struct subscription *subscriber_table_add(struct subscriber_table *self, tyd_topic name,
                                          uint32_t scope, list *own) {
    struct topic *topic = need_topic(self, name);
    if (!topic) return NULL;
    uint32_t index;
    struct subscription *added =
        add_mapped(&self->subscriptions, &self->by_subscriber, scope, topic->index, &index);
    if (!added) {
        drop_if_unused(self, topic);
        return NULL;
    }
    *added = (struct subscription){added->generation, index, scope, .topic = topic};
    list_append(&topic->subscriptions, &added->in_topic);
    list_append(own, &added->in_subscriber);
    return added;
}

void subscriber_table_remove(struct subscriber_table *self, struct subscription *subscription) {
    list_remove(&subscription->in_topic);
    list_remove(&subscription->in_subscriber);
    map_remove(&self->by_subscriber, subscription->scope, subscription->topic->index);
    drop_if_unused(self, subscription->topic);
    registry_remove(&self->subscriptions, subscription, subscription->index);
}

/* Keeps aliases in a ring. */
#include "cluster/aliases.h"

#include "persist/directory.h"

struct alias {
    uint64_t id;
    owned_bytes key;
};

static uint64_t capacity_of(const struct cluster *self) {
    return (uint64_t)self->shared->limits.persistent_actors;
}

/* One in the older half is made again, so that it outlasts the message that it has come with. */
static bool is_fresh(const struct cluster *self, uint64_t id) {
    uint64_t place = map_get(&self->by_alias, 0, id), capacity = capacity_of(self);
    return place && (self->aliases_made - place) % capacity < capacity / 2;
}

static void add(struct cluster *self, uint64_t id, tyd_bytes key) {
    if (!self->aliases && !(self->aliases = calloc(capacity_of(self), sizeof *self->aliases)))
        return;
    uint32_t place = (uint32_t)(self->aliases_made++ % capacity_of(self)) + 1;
    struct alias *slot = &self->aliases[place - 1];
    if (slot->id && map_get(&self->by_alias, 0, slot->id) == place)
        map_remove(&self->by_alias, 0, slot->id);
    free(slot->key.data);
    *slot = (struct alias){id, {malloc(key.size), key.size}};
    if (slot->key.data && map_put(&self->by_alias, 0, id, place))
        memcpy(slot->key.data, key.data, key.size);
}

void aliases_note(struct cluster *self, uint64_t id, tyd_bytes key_of_record) {
    if (key_of_record.size > RECORD_KEY_MAX) return;
    pthread_mutex_lock(&self->aliasing);
    if (!is_fresh(self, id)) add(self, id, key_of_record);
    pthread_mutex_unlock(&self->aliasing);
}

tyd_status aliases_pin_key(struct shard *shard, tyd_bytes key_of_record, uint64_t *id) {
    tyd_bytes key;
    const struct actor_type *type = record_key_split(shard->catalog, key_of_record, &key);
    return type ? directory_name(shard, type, key, TO_PIN, id) : TYD_NOT_FOUND;
}

uint64_t aliases_localize(struct shard *shard, uint64_t id) {
    struct cluster *self = shard->border->cluster;
    char room[RECORD_KEY_MAX];
    tyd_writer key = tyd_writer_of(room, sizeof room);
    pthread_mutex_lock(&self->aliasing);
    uint32_t place = map_get(&self->by_alias, 0, id);
    if (place) tyd_write_bytes(&key, bytes_in(self->aliases[place - 1].key));
    pthread_mutex_unlock(&self->aliasing);
    uint64_t own;
    return aliases_pin_key(shard, tyd_written(&key), &own) == TYD_OK ? own : 0;
}

void aliases_free(struct cluster *self) {
    for (uint64_t i = 0; i < MIN(self->aliases_made, capacity_of(self)); i++)
        free(self->aliases[i].key.data);
    free(self->aliases);
    map_free(&self->by_alias);
}

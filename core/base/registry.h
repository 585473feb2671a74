/* A slab of objects that ids name by index and generation. Index 0 is never used: it means none. */
#pragma once

#include <string.h>

#include "base/check.h"
#include "base/slab.h"

/* Each item starts with a uint32_t generation, which is odd while the item is live. A free item
 * links to the next through its bytes 8-11; the rest keep their values. */
enum { REGISTRY_LINK_OFFSET = 8 };

typedef struct {
    uint32_t first_free;
    uint32_t highest;     /* index given out so far */
    uint32_t generations; /* an item that has used this many retires */
    slab items;
} registry;

static inline void registry_init(registry *self, size_t item_size, uint32_t generations) {
    *self = (registry){.generations = generations, .items.item_size = (uint32_t)item_size};
}

static inline void *registry_at(const registry *self, uint32_t index) {
    return slab_at(&self->items, index);
}

/* NULL if memory or indexes have run out. */
static inline void *registry_add(registry *self, uint32_t *index) {
    char *item;
    if (self->first_free) {
        *index = self->first_free;
        item = registry_at(self, *index);
        memcpy(&self->first_free, item + REGISTRY_LINK_OFFSET, sizeof self->first_free);
    } else {
        *index = self->highest + 1;
        if (UNLIKELY(*index >= self->items.capacity) && !slab_reach(&self->items, *index)) {
            return NULL;
        }
        self->highest = *index;
        item = registry_at(self, *index);
    }
    ++*(uint32_t *)(void *)item;
    return item;
}

static inline void registry_remove(registry *self, void *item, uint32_t index) {
    if (UNLIKELY(++*(uint32_t *)item == self->generations)) return;
    memcpy((char *)item + REGISTRY_LINK_OFFSET, &self->first_free, sizeof self->first_free);
    self->first_free = index;
}

/* The item at an index from 1 to `highest`, or NULL if it is not live. */
static inline void *registry_live(const registry *self, uint32_t index) {
    uint32_t *item = registry_at(self, index);
    return *item & 1 ? item : NULL;
}

/* NULL unless both parts of an id, which may be anything, name a live item. */
static inline void *registry_find(const registry *self, uint32_t index, uint32_t generation) {
    if (index - 1 >= self->highest) return NULL;
    uint32_t *item = registry_live(self, index);
    return item && *item == generation ? item : NULL;
}

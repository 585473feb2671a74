/* A slab of objects that ids name by index and generation. Index 0 is never used: it means none. */
#pragma once

#include "base/map.h"
#include "base/slab.h"
#include "common/check.h"

enum { REGISTRY_RUN = 64 };

/* Free items are bits apart from the items. A list through them would make each allocation wait
 * for a cache miss, where this one gives out neighbours together. */
typedef struct {
    uint64_t free;
    uint32_t next; /* as first_run */
} registry_run;

/* Each item starts with a uint32_t generation, which is odd while the item is live. A free item
 * keeps its contents. */
typedef struct {
    registry_run *runs;
    uint32_t first_run;   /* 1 more than the number of the top of a stack of runs with free items */
    uint32_t highest;     /* index given out so far */
    uint32_t generations; /* an item that has used this many retires */
    slab items;
} registry;

static inline void registry_init(registry *self, size_t item_size, uint32_t generations) {
    *self = (registry){.generations = generations, .items.item_size = (uint32_t)item_size};
}

void registry_free(registry *self);

/* Makes room for the index after `highest`. */
bool registry_grow(registry *self);

static inline void *registry_at(const registry *self, uint32_t index) {
    return slab_at(&self->items, index);
}

/* Whether the next item will be one that has been used before. */
static inline bool registry_can_reuse(const registry *self) {
    return self->first_run != 0;
}

/* NULL if memory or indexes have run out. */
static ALWAYS_INLINE void *registry_add(registry *self, uint32_t *index) {
    if (registry_can_reuse(self)) {
        registry_run *run = &self->runs[self->first_run - 1];
        uint32_t position = (uint32_t)__builtin_ctzll(run->free);
        *index = (self->first_run - 1) * REGISTRY_RUN + position;
        if (run->next)
            __builtin_prefetch(registry_at(self, (run->next - 1) * REGISTRY_RUN + position));
        run->free &= run->free - 1;
        if (!run->free) self->first_run = run->next;
    } else {
        if (UNLIKELY(self->highest + 1 >= self->items.capacity) && !registry_grow(self))
            return NULL;
        *index = ++self->highest;
    }
    uint32_t *item = registry_at(self, *index);
    ++*item;
    return item;
}

/* The two halves of registry_remove: the item's id goes stale, and its index can be used again. */
static inline void registry_invalidate(void *item) {
    ++*(uint32_t *)item;
}

static ALWAYS_INLINE void registry_recycle(registry *self, const void *item, uint32_t index) {
    if (UNLIKELY(*(const uint32_t *)item == self->generations)) return;
    registry_run *run = &self->runs[index / REGISTRY_RUN];
    if (!run->free) {
        run->next = self->first_run;
        self->first_run = index / REGISTRY_RUN + 1;
    }
    run->free |= UINT64_C(1) << index % REGISTRY_RUN;
}

static ALWAYS_INLINE void registry_remove(registry *self, void *item, uint32_t index) {
    registry_invalidate(item);
    registry_recycle(self, item, index);
}

/* For an index that is about to be recycled. */
static ALWAYS_INLINE void registry_prefetch_run(const registry *self, uint32_t index) {
    __builtin_prefetch(&self->runs[index / REGISTRY_RUN]);
}

/* Whether an index up to `highest` waits to be used again. It does not touch the item. */
static inline bool registry_is_free(const registry *self, uint32_t index) {
    return self->runs[index / REGISTRY_RUN].free >> index % REGISTRY_RUN & 1;
}

/* The item at an index from 1 to `highest`, or NULL if it is not live. */
static inline void *registry_live(const registry *self, uint32_t index) {
    uint32_t *item = registry_at(self, index);
    return *item & 1 ? item : NULL;
}

/* For items that a map leads to. Each returns NULL: if there is none, and if memory runs out. */
static inline void *registry_get(const registry *self, const map *keys, uint32_t scope,
                                 uint64_t key) {
    uint32_t index = map_get(keys, scope, key);
    return index ? registry_at(self, index) : NULL;
}
void *registry_put(registry *self, map *keys, uint32_t scope, uint64_t key);

/* Removes the item, which must be there, and its key. */
void registry_erase(registry *self, map *keys, uint32_t scope, uint64_t key);

/* NULL unless both parts of an id, which may be anything, name a live item. */
static inline void *registry_find(const registry *self, uint32_t index, uint64_t generation) {
    if (UNLIKELY(index - 1 >= self->highest || generation % 2 == 0)) return NULL;
    uint32_t *item = registry_at(self, index);
    return LIKELY(*item == generation) ? item : NULL;
}

/* Declares `each`, for every live item. To leave early, return. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define REGISTRY_FOR_EACH(each, self, type)                                          \
    for (uint32_t each##_index = 1; each##_index <= (self)->highest; each##_index++) \
        for (type *each = registry_live(self, each##_index); each; each = NULL)
/* NOLINTEND(bugprone-macro-parentheses) */

/* It looks at every item. */
static inline size_t registry_count(const registry *self) {
    size_t count = 0;
    REGISTRY_FOR_EACH (each, self, const void) count++;
    return count;
}

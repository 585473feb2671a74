/* Grows and frees a registry. */
#include "base/registry.h"

#include <stdlib.h>
#include <string.h>

NOINLINE bool registry_grow(registry *self) {
    size_t count = self->items.capacity / REGISTRY_RUN;
    size_t more = SLAB_PAGE_ITEMS / REGISTRY_RUN;
    registry_run *runs = realloc(self->runs, (count + more) * sizeof *runs);
    if (!runs) return false;
    memset(&runs[count], 0, more * sizeof *runs);
    self->runs = runs;
    return slab_reach(&self->items, self->highest + 1);
}

void *registry_put(registry *self, map *keys, uint32_t scope, uint64_t key) {
    uint32_t index;
    void *item = registry_add(self, &index);
    if (!item || map_put(keys, scope, key, index)) return item;
    registry_remove(self, item, index);
    return NULL;
}

void registry_erase(registry *self, map *keys, uint32_t scope, uint64_t key) {
    uint32_t index = map_get(keys, scope, key);
    map_remove(keys, scope, key);
    registry_remove(self, registry_at(self, index), index);
}

void registry_free(registry *self) {
    free(self->runs);
    slab_free(&self->items);
}

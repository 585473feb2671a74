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

void registry_free(registry *self) {
    free(self->runs);
    slab_free(&self->items);
}

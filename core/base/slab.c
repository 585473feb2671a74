/* A growing array of zeroed items that never move. */
#include "base/slab.h"

#include "base/pages.h"

static size_t page_size(const slab *self) {
    return (size_t)self->item_size * SLAB_PAGE_ITEMS;
}

bool slab_reach(slab *self, uint32_t index) {
    if (index >= SLAB_ITEMS_MAX) return false;
    while (index >= self->capacity) {
        char *page = pages_map(page_size(self), self->capacity == 0);
        if (!page) return false;
        self->pages[self->capacity >> SLAB_PAGE_BITS] = page;
        self->capacity += SLAB_PAGE_ITEMS;
    }
    return true;
}

void slab_free(slab *self) {
    for (uint32_t page = 0; page < self->capacity >> SLAB_PAGE_BITS; page++)
        munmap(self->pages[page], page_size(self));
    self->capacity = 0;
}

/* A growing array of zeroed items that never move. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { SLAB_PAGE_BITS = 17, SLAB_PAGE_ITEMS = 1 << SLAB_PAGE_BITS, SLAB_PAGES = 512 };

#define SLAB_ITEMS_MAX ((uint32_t)SLAB_PAGES * SLAB_PAGE_ITEMS)

/* Zero it, and set `item_size` to a multiple of 16. */
typedef struct {
    uint32_t item_size;
    uint32_t capacity; /* items that can be reached now */
    char *pages[SLAB_PAGES];
} slab;

static inline void *slab_at(const slab *self, uint32_t index) {
    return self->pages[index >> SLAB_PAGE_BITS] +
           (size_t)(index & (SLAB_PAGE_ITEMS - 1)) * self->item_size;
}

/* Grows until `index` is below the capacity. False if memory runs out. */
bool slab_reach(slab *self, uint32_t index);

void slab_free(slab *self);

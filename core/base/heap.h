/* One thread's cache in front of malloc, so that steady traffic never reaches it. A block may be
 * given to any heap, whichever it came from. */
#pragma once

#include <stdlib.h>

#include "base/sanitizers.h"
#include "common/check.h"

/* Classes go up by 16 bytes to 256, then double to 64 KiB. Larger blocks are not cached. */
enum { HEAP_STEP = 16, HEAP_SMALL = 256, HEAP_LARGEST = 65536, HEAP_CLASSES = 25 };

#define HEAP_CACHE_BYTES \
    (HAS_ADDRESS_SANITIZER ? 0 : 4 << 20) /* the sanitizer must see every free */

/* Zero is an empty heap. */
typedef struct {
    void *free[HEAP_CLASSES];
    size_t cached_bytes;
} heap;

/* The bytes that a block asked for with `size`, 1 or more, really has. */
static inline size_t heap_round(size_t size) {
    if (size <= HEAP_SMALL) return (size + HEAP_STEP - 1) & ~(size_t)(HEAP_STEP - 1);
    return size <= HEAP_LARGEST ? (size_t)2 << (63 - __builtin_clzll(size - 1)) : size;
}

static inline void **heap_class(heap *self, size_t rounded) {
    if (rounded <= HEAP_SMALL) return &self->free[rounded / HEAP_STEP];
    return &self->free[HEAP_SMALL / HEAP_STEP + __builtin_ctzll(rounded / HEAP_SMALL)];
}

/* Aligned for any type, and not zeroed. NULL if memory runs out. */
static inline void *heap_take(heap *self, size_t size) {
    size = heap_round(size);
    if (UNLIKELY(size > HEAP_LARGEST)) return malloc(size);
    void **first = heap_class(self, size);
    void *block = *first;
    if (!block) return malloc(size);
    __builtin_memcpy(first, block, sizeof *first);
    __builtin_prefetch(*first);
    self->cached_bytes -= size;
    return block;
}

/* `size` is what the block was taken with. */
static inline void heap_give(heap *self, void *block, size_t size) {
    size = heap_round(size);
    if (UNLIKELY(size > HEAP_LARGEST || self->cached_bytes + size > HEAP_CACHE_BYTES)) {
        free(block);
        return;
    }
    void **first = heap_class(self, size);
    __builtin_memcpy(block, first, sizeof *first);
    *first = block;
    self->cached_bytes += size;
}

static inline void heap_free(heap *self) {
    for (size_t i = 0; i < HEAP_CLASSES; i++) {
        while (self->free[i]) {
            void *block = self->free[i];
            __builtin_memcpy(&self->free[i], block, sizeof block);
            free(block);
        }
    }
    self->cached_bytes = 0;
}

/* Blocks of one size for one thread. Memory goes back to the system only with the whole pool. */
#pragma once

#include <stdbool.h>

#include "common/check.h"

typedef struct pool_block {
    struct pool_block *next;
} pool_block;

/* Zero it, and set `block_size` to a power of two. Blocks are aligned to their size. */
typedef struct {
    pool_block *free;
    size_t block_size;
    size_t capacity; /* blocks in all regions */
    size_t carved;   /* blocks that have ever been handed out */
    char **regions;
} pool;

/* A block that has never been used, or NULL if memory runs out. */
void *pool_carve(pool *self);

/* Makes room for `blocks` in use at once, without touching it. */
bool pool_reserve(pool *self, size_t blocks);

void pool_free(pool *self);

static inline void *pool_take(pool *self) {
    pool_block *block = self->free;
    if (UNLIKELY(!block)) return pool_carve(self);
    self->free = block->next;
    return block;
}

static inline void pool_give(pool *self, void *memory) {
    /* The link is copied as bytes, since the caller may have used them as any type. */
    __builtin_memcpy(memory, &self->free, sizeof(void *));
    self->free = memory;
}

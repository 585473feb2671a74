/* Small blocks cut from large ones, so that millions of them can be freed in a few short steps. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { POOL_GRAIN = 8, POOL_BLOCK_MAX = 1024 };

/* Zero is empty. */
typedef struct {
    struct chunk *newest;
    size_t left;  /* in that one */
    size_t bytes; /* of all chunks */
    struct spare *spares[POOL_BLOCK_MAX / POOL_GRAIN + 1];
} pool;

/* NULL if memory has run out. */
void *pool_take(pool *self, size_t size);
void pool_give(pool *self, void *block, size_t size);

/* Frees a few MiB, after which no block may be used. False once nothing is left. */
bool pool_free_slice(pool *self);

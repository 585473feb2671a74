/* The memory of a core's actors' states. Small ones are packed into pools, where malloc would add a
 * header to each, and a system call for each page. */
#pragma once

#include "base/heap.h"
#include "base/pool.h"

enum { STATE_POOLS = 3, SMALLEST_STATE = 16 };

struct states {
    pool pools[STATE_POOLS]; /* each with blocks twice the size of the last */
    size_t bytes;
};

static inline void states_init(struct states *self) {
    for (size_t i = 0; i < STATE_POOLS; i++)
        self->pools[i].block_size = (size_t)SMALLEST_STATE << i;
}

static inline void states_free(struct states *self) {
    for (size_t i = 0; i < STATE_POOLS; i++) pool_free(&self->pools[i]);
}

/* STATE_POOLS for a large state, and for any that the sanitizer should watch. */
static inline size_t state_pool(size_t size) {
    size_t index = HAS_ADDRESS_SANITIZER ? STATE_POOLS : 0;
    while (index < STATE_POOLS && size > (size_t)SMALLEST_STATE << index) index++;
    return index;
}

/* Of 1 byte or more, and not zeroed. NULL if memory runs out. */
static inline void *state_take(struct states *self, heap *large, size_t size) {
    size_t index = state_pool(size);
    void *state = index < STATE_POOLS ? pool_take(&self->pools[index]) : heap_take(large, size);
    if (state) self->bytes += size;
    return state;
}

/* NULL is allowed. */
static inline void state_give(struct states *self, heap *large, void *state, size_t size) {
    if (!state) return;
    size_t index = state_pool(size);
    index < STATE_POOLS ? pool_give(&self->pools[index], state) : heap_give(large, state, size);
    self->bytes -= size;
}

/* Memory for the parts of messages, which is taken bit by bit and freed all at once. */
#pragma once

#include <stdalign.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { SCRATCH_MAX = 64 << 20 };

struct piece {
    struct piece *next;
    size_t size;
    size_t used;
    alignas(max_align_t) char bytes[];
};

/* Zero is empty. */
struct scratch {
    struct piece *pieces; /* the latest first */
    uint32_t taken;
    bool has_run_out;
};

static inline size_t scratch_round(size_t size) {
    return (size + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
}

static inline bool piece_has(const struct piece *piece, const void *address) {
    return piece && (uintptr_t)address - (uintptr_t)piece->bytes < piece->used;
}

/* Zeroed, and aligned for any type. NULL if memory runs out, or past SCRATCH_MAX. */
void *scratch_take(struct scratch *self, size_t size);

/* The same with no limit, for a caller that has its own. */
void *pieces_take(struct piece **pieces, size_t size);
void pieces_free(struct piece *first);

/* Does nothing unless it is the last that was taken, or the end of that. */
void scratch_give_back(struct scratch *self, const void *memory, size_t size);

/* Readies a list to be changed, with room for one more item. It moves unless this has made it for
 * the same `items`, as another message may point to it too. False as above. */
bool scratch_own_list(struct scratch *self, void **items, size_t count, size_t item_size);

/* Takes everything back, but may keep a little memory for the next use. */
void scratch_empty(struct scratch *self);
void scratch_free(struct scratch *self);

static inline bool scratch_is_used(const struct scratch *self) {
    return self->taken > 0 || self->has_run_out;
}

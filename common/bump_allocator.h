/* Memory that is handed out in pieces, and freed all at once. */
#pragma once

#include <stddef.h>

/* Zero is empty. */
typedef struct {
    struct bump_block *last;
    size_t left;
} bump_allocator;

/* Each returns NULL if memory runs out. A piece is zeroed, and aligned for pointers. */
void *bump_take(bump_allocator *self, size_t size);
char *bump_copy(bump_allocator *self, const char *text, size_t size);

/* Takes back every piece, but may keep some memory for the next. */
void bump_empty(bump_allocator *self);
void bump_free(bump_allocator *self);
